//! What a tool returns.

use base64::{Engine, engine::general_purpose::STANDARD};
use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::{Value, json};

use crate::shorten;

const DEFAULT_HINT: &str = "Ask for a smaller part.";

/// A tool's result. Its text is shortened to [`REPLY_LIMIT`](crate::REPLY_LIMIT) on the way out.
#[derive(Debug)]
pub struct Reply {
    body: Body,
    media: Vec<ContentBlock>,
    hint: &'static str,
}

#[derive(Debug)]
enum Body {
    Empty,
    Text(String),
    Json(Value),
    Object(Value),
}

impl Reply {
    fn new(body: Body) -> Self {
        Self { body, media: Vec::new(), hint: DEFAULT_HINT }
    }

    /// One text block, with `{"result": text}` as structured content.
    pub fn text(text: impl Into<String>) -> Self {
        Self::new(Body::Text(text.into()))
    }

    /// As [`Reply::text`], where the text is JSON.
    pub fn json(value: impl Into<Value>) -> Self {
        Self::new(Body::Json(value.into()))
    }

    /// A JSON object, both as text and as structured content.
    pub fn object(value: impl Into<Value>) -> Self {
        Self::new(Body::Object(value.into()))
    }

    /// A picture alone.
    pub fn image(bytes: &[u8], mime_type: &str) -> Self {
        Self::new(Body::Empty).with_image(bytes, mime_type)
    }

    /// Adds a picture after the text.
    pub fn with_image(mut self, bytes: &[u8], mime_type: &str) -> Self {
        self.media.push(ContentBlock::image(STANDARD.encode(bytes), mime_type));
        self
    }

    /// Adds a sound after the text.
    pub fn with_audio(mut self, bytes: &[u8], mime_type: &str) -> Self {
        self.media.push(ContentBlock::audio(STANDARD.encode(bytes), mime_type));
        self
    }

    /// One sentence on how to read the rest, shown only if the reply is shortened.
    pub fn paging(self, hint: &'static str) -> Self {
        Self { hint, ..self }
    }

    pub(crate) fn into_result(self) -> CallToolResult {
        let is_object = matches!(self.body, Body::Object(_));
        let mut result = CallToolResult::success(Vec::new());
        match self.body {
            Body::Empty => {}
            Body::Text(text) => {
                let text = shorten::text(text, self.hint);
                result.structured_content = Some(json!({"result": text}));
                result.content.push(ContentBlock::text(text));
            }
            Body::Json(mut value) | Body::Object(mut value) => {
                let mut note = shorten::json(&mut value, self.hint);
                if let Some(object) = value.as_object_mut() {
                    object.extend(note.take().map(|note| ("shortened".to_owned(), note)));
                }
                let text = value.to_string();
                result.structured_content = Some(if is_object { value } else { json!({"result": text}) });
                result.content.push(ContentBlock::text(text));
                // An array has no place for the note.
                result.content.extend(note.map(|note| ContentBlock::text(json!({"shortened": note}).to_string())));
            }
        }
        result.content.extend(self.media);
        result
    }
}

pub(crate) fn failure(message: String) -> CallToolResult {
    CallToolResult::error(vec![ContentBlock::text(shorten::text(message, "Fix these and try again."))])
}
