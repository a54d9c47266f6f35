//! Costumes and sounds. An `.sb2` numbers its files, and Scratch 3 names each by its MD5.

use std::io::Cursor;

use image::{ImageFormat, imageops};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::{number, svg};
use crate::archive::Files;
use crate::{Asset, json};

pub(super) struct Assets<'a> {
    old: &'a Files,
    new: Files,
    /// The id and format of what each file, with its text layer, has become.
    converted: FxHashMap<(&'a str, Option<&'a str>), (String, String)>,
}

impl<'a> Assets<'a> {
    pub fn new(old: &'a Files) -> Self {
        Assets { old, new: Files::new(), converted: FxHashMap::default() }
    }

    pub fn costume(&mut self, saved: &Value, is_backdrop: bool) -> Value {
        let text_layer = self.find(&saved["textLayerID"], &saved["textLayerMD5"], "png");
        let (id, format) = self.convert(&saved["baseLayerID"], &saved["baseLayerMD5"], "png", text_layer);
        let resolution = json::number(&saved["bitmapResolution"]).unwrap_or(1.0).round().max(1.0);
        let mut costume = json!({
            "name": json::string(&saved["costumeName"]),
            "bitmapResolution": number(resolution),
            "dataFormat": format,
            "assetId": id,
            "md5ext": format!("{id}.{format}"),
        });
        for (key, half_stage) in [("rotationCenterX", 240.0), ("rotationCenterY", 180.0)] {
            if let Some(center) = if is_backdrop { Some(half_stage * resolution) } else { json::number(&saved[key]) } {
                costume[key] = number(center);
            }
        }
        costume
    }

    pub fn sound(&mut self, saved: &Value) -> Value {
        let (id, format) = self.convert(&saved["soundID"], &saved["md5"], "wav", None);
        let whole = |key: &str| json::number(&saved[key]).unwrap_or(0.0) as u64;
        json!({
            "name": json::string(&saved["soundName"]),
            "assetId": id,
            "dataFormat": format,
            "format": json::string(&saved["format"]),
            "rate": whole("rate"),
            "sampleCount": whole("sampleCount"),
            "md5ext": format!("{id}.{format}"),
        })
    }

    pub fn finish(self) -> Files {
        self.new
    }

    /// The name of a file in the archive, which is its number there or else its MD5.
    fn find(&self, number: &Value, md5ext: &Value, default_format: &str) -> Option<&'a str> {
        let (md5, format) = split(md5ext, default_format);
        let names = [json::string(number), md5.to_owned()].map(|stem| format!("{stem}.{format}"));
        names.iter().find_map(|name| self.old.get_key_value(name)).map(|(name, _)| name.as_str())
    }

    /// The id and format of the new file. One that is missing keeps the name under which the website has it.
    fn convert(
        &mut self,
        number: &Value,
        md5ext: &Value,
        default_format: &str,
        text_layer: Option<&'a str>,
    ) -> (String, String) {
        let (stated_id, format) = split(md5ext, default_format);
        let mut format = format.to_lowercase();
        let Some(name) = self.find(number, md5ext, default_format) else { return (stated_id.to_owned(), format) };
        if let Some(converted) = self.converted.get(&(name, text_layer)) {
            return converted.clone();
        }
        let mut asset = self.old[name].clone();
        if let Ok(bytes) = asset.bytes() {
            if format == "svg" {
                asset = svg::upgrade(&json::decode(&bytes)).map_or(asset, |svg| Asset::new(svg.into_bytes()));
            } else if let Some(png) = text_layer.and_then(|text| flatten(&bytes, &self.old[text].bytes().ok()?)) {
                (asset, format) = (Asset::new(png), "png".to_owned());
            }
        }
        // A damaged file is carried along, to be reported when it is used.
        let id = asset.bytes().map_or(stated_id.to_owned(), |bytes| Asset::id_of(&bytes));
        self.new.insert(format!("{id}.{format}"), asset);
        self.converted.insert((name, text_layer), (id.clone(), format.clone()));
        (id, format)
    }
}

fn split<'a>(md5ext: &'a Value, default_format: &'a str) -> (&'a str, &'a str) {
    let md5ext = md5ext.as_str().unwrap_or_default();
    let (md5, format) = md5ext.split_once('.').unwrap_or((md5ext, ""));
    (md5, if format.is_empty() { default_format } else { format })
}

/// A costume from Scratch 1 keeps its text in a second picture.
fn flatten(base: &[u8], text: &[u8]) -> Option<Vec<u8>> {
    let mut picture = image::load_from_memory(base).ok()?.into_rgba8();
    imageops::overlay(&mut picture, &image::load_from_memory(text).ok()?.into_rgba8(), 0, 0);
    let mut png = Cursor::new(Vec::new());
    picture.write_to(&mut png, ImageFormat::Png).ok()?;
    Some(png.into_inner())
}
