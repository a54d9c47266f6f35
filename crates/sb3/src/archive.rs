//! The zip around a project. Its files stay compressed until they are asked for.

use std::collections::BTreeMap;
use std::fmt;
use std::io::{Cursor, Read, Write};
use std::sync::{Arc, OnceLock};

use md5::{Digest, Md5};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, System, ZipArchive, ZipWriter};

use crate::Error;
use crate::limits::{MAX_ENTRY_BYTES, MAX_PROJECT_BYTES};

/// Files by name, without their folders.
pub(crate) type Files = BTreeMap<String, Asset>;

/// One file of a project. Clones share its bytes.
#[derive(Clone)]
pub struct Asset(Arc<Content>);

enum Content {
    Plain(Arc<[u8]>),
    Zipped { entry: Entry, inflated: OnceLock<Arc<[u8]>> },
}

struct Entry {
    archive: ZipArchive<Cursor<SharedBytes>>,
    index: usize,
    name: String,
    size: u64,
}

#[derive(Clone)]
struct SharedBytes(Arc<Vec<u8>>);

impl AsRef<[u8]> for SharedBytes {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl Asset {
    pub fn new(bytes: impl Into<Arc<[u8]>>) -> Self {
        Asset(Arc::new(Content::Plain(bytes.into())))
    }

    /// The id that Scratch gives a file with this content.
    pub fn id_of(bytes: &[u8]) -> String {
        hex::encode(Md5::digest(bytes))
    }

    /// The file's content, inflated on first use and kept.
    pub fn bytes(&self) -> Result<Arc<[u8]>, Error> {
        match &*self.0 {
            Content::Plain(bytes) => Ok(bytes.clone()),
            Content::Zipped { entry, inflated } => {
                if let Some(bytes) = inflated.get() {
                    return Ok(bytes.clone());
                }
                let bytes = entry.inflate()?;
                Ok(inflated.get_or_init(|| bytes.into()).clone())
            }
        }
    }

    /// Checks that it can be inflated, without keeping a copy.
    pub(crate) fn verify(&self) -> Result<(), Error> {
        match &*self.0 {
            Content::Plain(_) => Ok(()),
            Content::Zipped { entry, .. } => entry.inflate().map(drop),
        }
    }

    /// The length of [`bytes`](Self::bytes), known without inflating.
    pub fn size(&self) -> u64 {
        match &*self.0 {
            Content::Plain(bytes) => bytes.len() as u64,
            Content::Zipped { entry, .. } => entry.size,
        }
    }

    /// The file's content as text, without keeping an inflated copy.
    pub(crate) fn with_text<T>(&self, read: impl FnOnce(&str) -> T) -> Result<T, Error> {
        Ok(match &*self.0 {
            Content::Plain(bytes) => read(&crate::json::decode(bytes)),
            Content::Zipped { entry, .. } => read(&crate::json::decode(&entry.inflate()?)),
        })
    }
}

impl fmt::Debug for Asset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Asset({} bytes)", self.size())
    }
}

impl Entry {
    fn inflate(&self) -> Result<Vec<u8>, Error> {
        Error::check_size(&self.name, self.size, MAX_ENTRY_BYTES)?;
        let mut archive = self.archive.clone();
        let file = archive.by_index(self.index).map_err(|cause| self.damaged(cause))?;
        let mut bytes = Vec::with_capacity(self.size as usize);
        // The limits were checked against the stated size, so a file may not outgrow it.
        file.take(self.size + 1).read_to_end(&mut bytes).map_err(|cause| self.damaged(cause))?;
        if bytes.len() as u64 != self.size {
            return Err(self.damaged("it is not the size that the archive states"));
        }
        Ok(bytes)
    }

    fn damaged(&self, cause: impl ToString) -> Error {
        Error::Entry { name: self.name.clone(), cause: cause.to_string() }
    }
}

/// The JSON file of a project or sprite, bare or under `name` in an archive, and the files beside it.
pub(crate) fn split(bytes: Vec<u8>, name: &str) -> Result<(Asset, Files), Error> {
    Error::check_size("the file", bytes.len() as u64, MAX_PROJECT_BYTES)?;
    if bytes.is_empty() {
        Err(Error::Empty)
    } else if bytes.starts_with(b"ScratchV0") {
        Err(Error::Scratch1)
    } else if bytes.starts_with(b"PK") {
        let mut files = read(bytes)?;
        match files.remove(name) {
            Some(source) => Ok((source, files)),
            None if files.contains_key("sprite.json") => Err(Error::Sprite),
            None => Err(match files.keys().find(|name| name.to_lowercase().ends_with(".sb3")) {
                Some(inner) => Error::Wrapped(inner.clone()),
                None => Error::NotAProject(format!("the archive holds no {name}")),
            }),
        }
    } else {
        Error::check_size(name, bytes.len() as u64, MAX_ENTRY_BYTES)?;
        Ok((Asset::new(bytes), Files::new()))
    }
}

/// The files that come before the damage in an archive whose index, at its end, is lost.
pub(crate) fn salvage(mut bytes: &[u8]) -> Files {
    let (mut files, mut total) = (Files::new(), 0);
    while let Ok(Some(mut file)) = zip::read::read_zipfile_from_stream(&mut bytes) {
        let (size, mut content) = (file.size(), Vec::new());
        total += size.min(MAX_PROJECT_BYTES);
        if size > MAX_ENTRY_BYTES || total > MAX_PROJECT_BYTES {
            break;
        }
        if file.by_ref().take(size + 1).read_to_end(&mut content).is_ok_and(|read| read as u64 == size) {
            let path = file.name().unwrap_or_default();
            files.extend(file_name(&path).map(|name| (name.to_owned(), Asset::new(content))));
        }
    }
    files
}

/// Folders have no name, and the hidden files are what macOS adds when it zips one.
fn file_name(path: &str) -> Option<&str> {
    path.rsplit(['/', '\\']).next().filter(|name| !name.is_empty() && !name.starts_with('.'))
}

/// Lists an archive. Of files with one name, the first in the shallowest folder is kept.
fn read(bytes: Vec<u8>) -> Result<Files, Error> {
    let damaged = |cause: zip::result::ZipError| Error::Archive(cause.to_string());
    let mut archive = ZipArchive::new(Cursor::new(SharedBytes(Arc::new(bytes)))).map_err(damaged)?;
    let mut entries = Vec::new();
    let mut total = 0u64;
    for index in 0..archive.len() {
        let (path, size) = archive
            .by_index_raw(index)
            .and_then(|file| Ok((file.name()?.into_owned(), file.size())))
            .map_err(damaged)?;
        if let Some(name) = file_name(&path) {
            total = total.saturating_add(size);
            let depth = path.matches(['/', '\\']).count();
            entries.push((depth, Entry { archive: archive.clone(), index, name: name.to_owned(), size }));
        }
    }
    Error::check_size("the unpacked archive", total, MAX_PROJECT_BYTES)?;
    entries.sort_by_key(|(depth, _)| *depth);
    let mut files = Files::new();
    for (_, entry) in entries {
        let name = entry.name.clone();
        files.entry(name).or_insert_with(|| Asset(Arc::new(Content::Zipped { entry, inflated: OnceLock::new() })));
    }
    Ok(files)
}

/// Zips `files` with no trace of the time or the system.
pub(crate) fn write<'a>(files: impl Iterator<Item = (&'a str, &'a Asset)>, level: u8) -> Result<Vec<u8>, Error> {
    let options = SimpleFileOptions::default().last_modified_time(DateTime::DEFAULT).system(System::Unix);
    let options = match level {
        0 => options.compression_method(CompressionMethod::Stored),
        _ => options.compression_method(CompressionMethod::Deflated).compression_level(Some(level.min(9).into())),
    };
    let mut total = 0;
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, asset) in files {
        total += asset.size();
        Error::check_size("the project", total, MAX_PROJECT_BYTES)?;
        let added = match &*asset.0 {
            Content::Plain(bytes) => zip.start_file(name, options).and_then(|()| Ok(zip.write_all(bytes)?)),
            Content::Zipped { entry, .. } => {
                entry.archive.clone().by_index_raw(entry.index).and_then(|file| zip.raw_copy_file_rename(file, name))
            }
        };
        added.map_err(|cause| Error::Archive(format!("{name}: {cause}")))?;
    }
    zip.finish().map(Cursor::into_inner).map_err(|cause| Error::Archive(cause.to_string()))
}
