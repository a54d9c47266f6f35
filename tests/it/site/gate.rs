//! No tool changes the website without a yes.

use greenflag_stand_in::{PASSWORD, StandIn};
use rmcp::model::ProtocolVersion;
use serde_json::{Value, json};

use super::{Person, png, visit_with, website};
use crate::harness::{Session, assert_has};

struct World {
    site: StandIn,
    session: Session<Person>,
    project: u64,
    studio: u64,
    comment: u64,
}

impl World {
    /// A website on which every write would succeed.
    async fn new(person: Person, flags: &[&str]) -> Self {
        let site = website();
        let project = site.state().add_slide_show("gobo", 1);
        let studio = site.state().add_studio("gobo", "Best");
        let comment = site.state().add_comment(&format!("project/{project}"), None, "pico", "First");
        site.state().project(project).cloud.insert("☁ score".into(), "0".into());
        site.state().user("gobo").is_invited = true;
        // A goboscript build must not go looking for its standard library.
        let session = visit_with(&site, person, |command| command.args(flags).env("GREENFLAG_STD_URL", "none")).await;
        session.sandbox.write("face.png", png(8, 8));
        let world = Self { site, session, project, studio, comment };
        world.reset().await;
        world
    }

    async fn reset(&self) {
        self.session.json("sb3_scratch_login", json!({"username": "gobo", "password": PASSWORD})).await;
        self.session.json("sb3_open_scratch_project", json!({"projectId": self.project, "discard": true})).await;
    }

    /// Each call that changes the website, and what its question must show beside the account.
    fn writes(&self) -> Vec<(&'static str, Value, String)> {
        let Self { project, studio, comment, .. } = self;
        let url = format!("\"Slides\" (https://scratch.mit.edu/projects/{project}/)");
        let text = "Two \"lines\"\nof <text>";
        let post = |source, id: &dyn ToString| json!({"source": source, "source_id": id.to_string(), "content": text});
        let reply = json!({"source": "project", "source_id": project, "parent_id": comment, "content": "Yes"});
        vec![
            ("sb3_push_to_scratch", json!({}), format!("overwrite the project {url}")),
            ("sb3_push_to_scratch", json!({"create": true, "title": "New"}), "Title: \"New\"".into()),
            ("sb3_share_project", json!({"projectId": project}), format!("share the project {url}")),
            (
                "sb3_cloud_set_var",
                json!({"project_id": project, "name": "score", "value": 12}),
                format!("\"☁ score\" of the project {url} to 12"),
            ),
            ("social_set_bio", json!({"text": text}), text.into()),
            ("social_set_whatimworkingon", json!({"text": text}), text.into()),
            ("social_set_pfp", json!({"file": "face.png"}), "face.png (a 8x8 png".into()),
            ("social_post_comment", post("project", project), format!("{url}?\n\n{text}")),
            ("social_post_comment", post("studio", studio), format!("studios/{studio}/)?\n\n{text}")),
            ("social_post_comment", post("profile", &"pico"), format!("users/pico/)?\n\n{text}")),
            ("social_reply_to_comment", reply, format!("reply to comment {comment} on the project {url}?\n\nYes")),
            ("social_follow_user", json!({"username": "pico", "action": "toggle"}), "follow 'pico'".into()),
            (
                "social_like_project",
                json!({"id": project, "action": "both"}),
                format!("love and favourite the project {url}"),
            ),
            (
                "social_add_project_to_studio",
                json!({"project_id": project, "studio_id": studio}),
                format!("{url} to the studio \"Best\""),
            ),
            ("social_become_scratcher", json!({"confirm": true}), "cannot be undone".into()),
            ("social_forget_session", json!({"username": "gobo", "logout": true}), "log out?".into()),
        ]
    }

    /// Only a New Scratcher can be promoted, and only a Scratcher can use the cloud.
    fn prepare_for(&self, tool: &str) {
        self.site.state().user("gobo").is_new_scratcher = tool == "social_become_scratcher";
    }

    fn take_writes(&self) -> Vec<String> {
        let writes = self.site.state().writes();
        self.site.state().requests.clear();
        writes
    }

    /// A value for a parameter of any tool, such that as many calls as possible get as far as they can.
    fn sample(&self, name: &str, schema: &Value) -> Value {
        match name {
            "id" | "projectId" | "project_id" | "source_id" => self.project.into(),
            "studio_id" => self.studio.into(),
            "comment_id" | "parent_id" => self.comment.into(),
            "username" => "pico".into(),
            "file" => "face.png".into(),
            _ => schema["enum"].get(0).cloned().unwrap_or("1".into()),
        }
    }
}

fn confirmed(mut arguments: Value, confirm: bool) -> Value {
    arguments["confirm"] = confirm.into();
    arguments
}

fn on(version: &ProtocolVersion, person: Person) -> Person {
    Person { version: version.clone(), ..person }
}

#[tokio::test]
async fn no_tool_in_the_registry_writes_without_a_yes() {
    let world = World::new(Person::answering(|| false), &[]).await;
    let mut asked = Vec::new();
    // The Python tools run programs, and have no way to the website.
    for tool in
        world.session.client.list_all_tools().await.unwrap().iter().filter(|tool| !tool.name.starts_with("spy_"))
    {
        let schema = tool.schema_as_json_value();
        let required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let least: Value = required.map(|name| (name, world.sample(name, &schema["properties"][name]))).collect();
        let known =
            world.writes().into_iter().filter(|(name, ..)| *name == tool.name).map(|(_, arguments, _)| arguments);
        for arguments in known.chain([least]) {
            world.reset().await;
            world.prepare_for(&tool.name);
            let asks = schema["properties"]["confirm"].is_object();
            world.session.call(&tool.name, if asks { confirmed(arguments, true) } else { arguments }).await;
            assert_eq!(world.take_writes(), [""; 0], "{}", tool.name);
            asked.extend(world.session.questions().first().map(|_| tool.name.to_string()));
        }
    }
    assert!(world.writes().iter().all(|(tool, ..)| asked.iter().any(|name| name == tool)), "{asked:?}");
}

#[tokio::test]
async fn on_every_protocol_a_no_stops_each_write_and_a_yes_makes_it() {
    for version in ProtocolVersion::KNOWN_VERSIONS {
        for agrees in [false, true] {
            let world = World::new(on(version, Person::answering(move || agrees)), &[]).await;
            assert_eq!(&world.session.client.peer_info().unwrap().protocol_version, version);
            for (tool, arguments, shown) in world.writes() {
                world.prepare_for(tool);
                let result = world.session.call(tool, confirmed(arguments, true)).await;
                let question = world.session.only_question();
                assert_has(&question, "As 'gobo'");
                assert_has(&question, &shown);
                assert_eq!(result.is_error != Some(true), agrees, "{version} {tool}: {result:?}");
                let mut writes = world.take_writes();
                let count = writes.len();
                writes.sort();
                writes.dedup();
                assert_eq!((count > 0, count), (agrees, writes.len()), "{version} {tool}: {writes:?}");
            }
        }
    }
}

#[tokio::test]
async fn a_client_that_cannot_ask_needs_confirm() {
    for version in [ProtocolVersion::V_2024_11_05, ProtocolVersion::V_2026_07_28] {
        let world = World::new(on(&version, Person::out_of_reach()), &[]).await;
        for (tool, arguments, _) in world.writes() {
            world.prepare_for(tool);
            let refusal = world.session.call(tool, confirmed(arguments.clone(), false)).await;
            assert_has(&refusal.content[0].as_text().unwrap().text, "`confirm: true`");
            assert_eq!(world.take_writes(), [""; 0], "{tool}");
            world.session.text(tool, confirmed(arguments, true)).await;
            assert!(!world.take_writes().is_empty(), "{tool}");
        }
    }
}

#[tokio::test]
async fn a_read_only_server_writes_nothing_and_still_checks() {
    let world = World::new(Person::answering(|| true), &["--read-only"]).await;
    for (tool, arguments, _) in world.writes() {
        world.prepare_for(tool);
        assert_has(&world.session.error(tool, arguments).await, "--read-only");
    }
    assert_eq!(world.session.json("social_follow_user", json!({"username": "pico"})).await["is_following"], false);
    assert_eq!(world.session.json("social_like_project", json!({"id": world.project})).await["loved"], false);
    assert_eq!(world.session.json("social_become_scratcher", json!({})).await["promoted"], false);
    let pico = json!({"scratch_username": "pico", "scratch_password": PASSWORD});
    assert_has(&world.session.text("social_connect_session", pico).await, "memory only");
    assert!(!world.session.sandbox.path("data").exists());
    assert_eq!((world.session.questions().len(), world.take_writes().len()), (0, 0));
}
