//! goboscript's standard library, which is fetched on first use and kept.

use std::{env, fs, io::Cursor, path::PathBuf, time::Duration};

use anyhow::{Context, Result, ensure};

use crate::files::{data_dir, resolve_path};

const RELEASES: &str = "https://github.com/goboscript/std/archive/refs/tags";
const PATIENCE: Duration = Duration::from_secs(60);
/// Packed, and also unpacked.
const MAX_BYTES: usize = 32 << 20;

/// The folder that holds that release.
pub fn find(version: &str) -> Result<PathBuf> {
    if let Some(folder) = setting("GOBOSCRIPT_STD") {
        return resolve_path(&folder);
    }
    let cache = data_dir()?.join("goboscript-std");
    let folder = cache.join(version);
    if folder.is_dir() {
        return Ok(folder);
    }
    let url = format!("{}/v{version}.zip", setting("GREENFLAG_STD_URL").as_deref().unwrap_or(RELEASES));
    let install = || -> Result<()> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let mut archive = zip::ZipArchive::new(Cursor::new(runtime.block_on(download(&url))?))?;
        ensure!(archive.decompressed_size().is_some_and(|size| size <= MAX_BYTES as u128), too_large());
        fs::create_dir_all(&cache)?;
        // It appears whole or not at all, whoever else is fetching it.
        let unpacked = tempfile::tempdir_in(&cache)?;
        archive.extract_unwrapped_root_dir(&unpacked, zip::read::root_dir_common_filter)?;
        Ok(fs::rename(&unpacked, &folder).or_else(|error| if folder.is_dir() { Ok(()) } else { Err(error) })?)
    };
    install().with_context(|| format!("set GOBOSCRIPT_STD to a copy of it, since {url} cannot be fetched"))?;
    Ok(folder)
}

async fn download(url: &str) -> Result<Vec<u8>> {
    let client = greenflag_tls::client_builder().timeout(PATIENCE);
    // A mirror on plain HTTP must work on a machine that has no root certificates.
    let client = if url.starts_with("http:") { client.no_proxy().tls_certs_only([]) } else { client };
    let mut response = client.build()?.get(url).send().await?.error_for_status()?;
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        ensure!(bytes.len() + chunk.len() <= MAX_BYTES, too_large());
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes)
}

fn too_large() -> String {
    format!("it is larger than the limit of {} MB", MAX_BYTES >> 20)
}

fn setting(variable: &str) -> Option<String> {
    env::var(variable).ok().filter(|value| !value.is_empty())
}
