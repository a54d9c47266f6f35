//! One client's session. The protocol is answered on the async thread, and handlers run on a thread of their own.

use std::{
    borrow::Cow,
    io,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, mpsc},
    thread,
};

use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        self, CallToolRequestParams, CallToolResponse, Implementation, ListResourcesResult, ListToolsResult,
        PaginatedRequestParams, ProtocolVersion, ReadResourceRequestParams, ReadResourceResponse, ReadResourceResult,
        ResourceContents, ServerCapabilities, ServerConfig,
    },
    service::RequestContext,
};
use tokio::{
    runtime::Handle,
    sync::{oneshot, watch},
};

use crate::{
    Call, Server, Tool,
    confirm::{Gate, OpenQuestions},
    reply::failure,
    suggest,
};

type Context = RequestContext<RoleServer>;
type Job = (CallToolRequestParams, Context, oneshot::Sender<CallToolResponse>);

/// A [`Server`] with one state, ready for any of rmcp's transports. Clones share that state.
///
/// Calls run one at a time. On a single-threaded runtime, they run in the order in which they arrive.
pub struct Connection<S> {
    server: Arc<Server<S>>,
    jobs: mpsc::Sender<Job>,
    worker_alive: watch::Receiver<()>,
}

impl<S> Clone for Connection<S> {
    fn clone(&self) -> Self {
        Self { server: self.server.clone(), jobs: self.jobs.clone(), worker_alive: self.worker_alive.clone() }
    }
}

impl<S: 'static> Connection<S> {
    /// Starts the thread that makes the state and runs the handlers. Call it inside a tokio runtime.
    pub fn new(server: Arc<Server<S>>) -> io::Result<Self> {
        let (jobs, queue) = mpsc::channel::<Job>();
        let (alive, worker_alive) = watch::channel(());
        let (runtime, shared) = (Handle::current(), server.clone());
        thread::Builder::new().name("tools".into()).stack_size(server.stack_size).spawn(move || {
            let (_alive, _runtime) = (alive, runtime.enter());
            let mut worker =
                Worker { state: (shared.new_state)(), server: shared, questions: OpenQuestions::default() };
            for (request, context, reply) in queue {
                // The client may have gone.
                let _ = reply.send(worker.call(request, context).unwrap_or_else(|message| failure(message).into()));
            }
        })?;
        Ok(Self { server, jobs, worker_alive })
    }

    /// Resolves once the connection has ended and its state has been dropped.
    pub fn closed(&self) -> impl Future<Output = ()> + use<S> {
        let mut alive = self.worker_alive.clone();
        async move { while alive.changed().await.is_ok() {} }
    }
}

struct Worker<S> {
    server: Arc<Server<S>>,
    state: S,
    questions: OpenQuestions,
}

impl<S: 'static> Worker<S> {
    fn call(&mut self, request: CallToolRequestParams, context: Context) -> Result<CallToolResponse, String> {
        let tool = self.server.resolve(&request.name)?;
        let arguments = tool.check(request.arguments.clone().unwrap_or_default())?;
        let gate = Gate::new(tool.asks, &arguments, self.questions.redeem(&request).unwrap_or_default());
        let call = Call::new(context, gate, self.server.read_only);
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            call.check_cancelled()?;
            tool.run(&mut self.state, arguments, &call).map(|reply| reply.into_result())
        }));
        if let Some(question) = self.questions.ask(request, call.gate) {
            return Ok(question.into());
        }
        match outcome {
            Ok(result) => result.map(Into::into).map_err(|error| format!("{error:#}")),
            Err(panic) => {
                let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
                let (tool, server, cause) = (&tool.name, &self.server.name, cause.unwrap_or("no cause given"));
                Err(format!("{tool} hit a bug in {server} ({cause}). The server is still running."))
            }
        }
    }
}

impl<S: 'static> ServerHandler for Connection<S> {
    fn get_info(&self) -> ServerConfig {
        let mut capabilities = ServerCapabilities::default();
        capabilities.tools = Some(Default::default());
        capabilities.resources = (!self.server.resources.is_empty()).then(Default::default);
        let mut info = ServerConfig::new(capabilities)
            .with_server_info(Implementation::new(&self.server.name, &self.server.version));
        info.instructions = self.server.instructions.clone();
        info
    }

    fn supported_protocol_versions(&self) -> Cow<'static, [ProtocolVersion]> {
        let newest =
            if self.server.needs_session { ProtocolVersion::LATEST_WITH_INITIALIZE } else { ProtocolVersion::LATEST };
        ProtocolVersion::known_up_to(&newest).into()
    }

    async fn list_tools(&self, _: Option<PaginatedRequestParams>, _: Context) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.server.offered().map(Tool::listing).collect()))
    }

    async fn call_tool(&self, request: CallToolRequestParams, context: Context) -> Result<CallToolResponse, ErrorData> {
        let (reply, response) = oneshot::channel();
        // If the worker has gone, so has `reply`, and the wait below fails.
        let _ = self.jobs.send((request, context, reply));
        response.await.map_err(|_| ErrorData::internal_error("the thread that runs tools has stopped", None))
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListResourcesResult, ErrorData> {
        let listings = self.server.resources.iter().map(|resource| {
            model::Resource::new(&resource.uri, &resource.name)
                .with_description(&resource.description)
                .with_mime_type(resource.mime_type)
        });
        Ok(ListResourcesResult::with_all_items(listings.collect()))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: Context,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let resources = &self.server.resources;
        let Some(resource) = resources.iter().find(|resource| resource.uri == request.uri) else {
            let advice = suggest(&request.uri, resources.iter().map(|resource| &resource.uri));
            return Err(ErrorData::resource_not_found(format!("There is no such resource. {advice}"), None));
        };
        let contents = ResourceContents::text((resource.text)(), &resource.uri).with_mime_type(resource.mime_type);
        Ok(ReadResourceResult::new(vec![contents]).into())
    }
}
