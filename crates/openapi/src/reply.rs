//! A response as a tool's result. Its bytes decide what it is, since the spec's declared types are not reliable.

use anyhow::{Context, Result, bail, ensure};
use greenflag_mcp::Reply;
use image::{ImageFormat, codecs::jpeg::JpegEncoder};
use reqwest::StatusCode;
use serde_json::Value;

use crate::client::Response;

/// Once in base64, a larger picture is more than models take.
const LARGEST_PICTURE: usize = 3 << 20;
const REDUCED_SIDE: u32 = 1568;
const REDUCED_QUALITY: u8 = 90;
const LONGEST_ERROR: usize = 2000;
const JSON_HINT: &str = "Leave out `Level`, or get one group, construct, slot or shot at a time.";
const TEXT_HINT: &str = "For a log, pass `offset` to read on.";

pub(crate) fn from(Response { status, body }: Response) -> Result<Reply> {
    if !status.is_success() {
        bail!("Assimilate answered {status}. {}{}", explanation(&body), advice(status));
    }
    if body.trim_ascii().is_empty() {
        return Ok(Reply::text(format!("Success ({status}), with no content.")));
    }
    if let Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg)) = image::guess_format(&body) {
        return picture(&body, format);
    }
    let text = encoding_rs::UTF_8.decode(&body).0;
    let size = body.len();
    ensure!(!text.contains('\0'), "The call succeeded, but its {size} bytes are neither text, PNG nor JPEG.");
    Ok(match serde_json::from_str(&text) {
        Ok(object @ Value::Object(_)) => Reply::object(object).paging(JSON_HINT),
        Ok(array @ Value::Array(_)) => Reply::json(array).paging(JSON_HINT),
        _ => Reply::text(text).paging(TEXT_HINT),
    })
}

fn picture(bytes: &[u8], format: ImageFormat) -> Result<Reply> {
    if bytes.len() <= LARGEST_PICTURE {
        return Ok(Reply::image(bytes, format.to_mime_type()));
    }
    let whole = image::load_from_memory_with_format(bytes, format)
        .context("The picture is too large to show and cannot be reduced. Ask for a proxy")?;
    let (width, height) = (whole.width(), whole.height());
    let reduced = if width.max(height) > REDUCED_SIDE { whole.thumbnail(REDUCED_SIDE, REDUCED_SIDE) } else { whole };
    let mut jpeg = Vec::new();
    JpegEncoder::new_with_quality(&mut jpeg, REDUCED_QUALITY).encode_image(&reduced.into_rgb8())?;
    let note = format!("Reduced from {width}x{height} and {} bytes, to fit in a reply.", bytes.len());
    Ok(Reply::text(note).with_image(&jpeg, "image/jpeg"))
}

/// The message and details of the API's error object, or else the start of the body.
fn explanation(body: &[u8]) -> String {
    let json: Value = serde_json::from_slice(body).unwrap_or_default();
    let parts: Vec<_> = ["message", "details"].iter().filter_map(|key| json["error"][key].as_str()).collect();
    let text = if parts.is_empty() { String::from_utf8_lossy(body) } else { parts.join(": ").into() };
    text.trim().chars().take(LONGEST_ERROR).collect()
}

fn advice(status: StatusCode) -> &'static str {
    match status.as_u16() {
        300..=399 => "\nRedirects are not followed. Set ASSIM_BASE to the server's own address.",
        401 | 403 => "\nSet ASSIM_KEY to the access key of its HTTP server.",
        404 => "\nCheck the ids with a get_ tool. If every call gives 404, ASSIM_BASE may lack its /APIV2.",
        _ => "",
    }
}
