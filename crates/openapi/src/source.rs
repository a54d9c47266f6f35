//! Where the OpenAPI file comes from: a path, a URL, or the pinned copy.

use std::{
    fs,
    io::{self, Read, Write},
    path::Path,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use atomic_write_file::AtomicWriteFile;
use reqwest::Url;
use sha2::{Digest, Sha256};

use crate::client;

const PINNED_URL: &str = "https://raw.githubusercontent.com/Assimilate-Inc/Assimilate-REST/\
    5b306eaf049de08821a5e4116f5f2f1e32d29c45/source/assimilate_rest_api.yaml";
const PINNED_SHA256: &str = "f1eb40ed990eb0fb14f9641dd3bb1169cf2cb3e010376265248f1fbac17ceaa2";
const LARGEST: usize = 16 << 20;
const DOWNLOAD_TIME: Duration = Duration::from_secs(20);

/// The bytes of the file that `ASSIM_SPEC` names, or of the pinned one.
pub(crate) fn read(spec: Option<&str>) -> Result<Vec<u8>> {
    let Some(spec) = spec else {
        let cache = dirs::cache_dir().map(|folder| folder.join("greenflag"));
        return pinned(PINNED_URL, PINNED_SHA256, cache.as_deref());
    };
    if spec.starts_with("http://") || spec.starts_with("https://") {
        return download(spec).context("Cannot download the URL in ASSIM_SPEC");
    }
    let in_home = Path::new(spec).strip_prefix("~").ok().and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    read_file(in_home.as_deref().unwrap_or(spec.as_ref())).with_context(|| format!("Cannot read ASSIM_SPEC ({spec})"))
}

fn read_file(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    fs::File::open(path)?.take(LARGEST as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() <= LARGEST, "it is larger than {} MB", LARGEST >> 20);
    Ok(bytes)
}

fn pinned(url: &str, sha256: &str, cache: Option<&Path>) -> Result<Vec<u8>> {
    let is_genuine = |bytes: &Vec<u8>| hex::encode(Sha256::digest(bytes)) == sha256;
    let copy = cache.map(|folder| folder.join(format!("assimilate-{sha256}.yaml")));
    if let Some(bytes) = copy.as_deref().and_then(|copy| read_file(copy).ok()).filter(is_genuine) {
        return Ok(bytes);
    }
    let checked = download(url).and_then(|bytes| Some(bytes).filter(is_genuine).context("its SHA-256 is wrong"));
    let bytes = checked.with_context(|| {
        format!("Cannot get Assimilate's OpenAPI file. Set ASSIM_SPEC to the path of a copy of {url}")
    })?;
    if let Some((folder, copy)) = cache.zip(copy) {
        // Without a cache, the next start downloads it again.
        let _ = fs::create_dir_all(folder).and_then(|()| save(&copy, &bytes));
    }
    Ok(bytes)
}

fn save(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = AtomicWriteFile::open(path)?;
    file.write_all(bytes)?;
    file.commit()
}

fn download(url: &str) -> Result<Vec<u8>> {
    let url = Url::parse(url)?;
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let request = client::builder(&url).timeout(DOWNLOAD_TIME).build()?.get(url);
        let response = request.send().await.and_then(reqwest::Response::error_for_status);
        client::read_body(response.map_err(reqwest::Error::without_url)?, LARGEST).await
    })
}

#[cfg(test)]
mod tests {
    use std::{
        io::{BufRead, BufReader},
        net::TcpListener,
        thread,
    };

    use super::*;

    const SHA256_OF_ABC: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

    /// Answers requests with these bodies in turn, and hangs up at each `None`.
    fn serve(bodies: Vec<Option<&'static str>>) -> String {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/api.yaml", listener.local_addr().unwrap());
        thread::spawn(move || {
            for (stream, body) in listener.incoming().zip(bodies) {
                let mut stream = stream.unwrap();
                BufReader::new(&stream).lines().find(|line| line.as_ref().unwrap().is_empty());
                if let Some(body) = body {
                    write!(stream, "HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{body}", body.len()).unwrap();
                }
            }
        });
        url
    }

    #[test]
    fn the_pinned_file_is_checked_and_fetched_once() {
        let cache = tempfile::tempdir().unwrap();
        let url = serve(vec![None, Some("altered"), Some("abc"), Some("abc")]);
        let get = || pinned(&url, SHA256_OF_ABC, Some(cache.path())).map_err(|error| format!("{error:#}"));
        let copies = || fs::read_dir(&cache).unwrap().map(|entry| entry.unwrap().path()).collect::<Vec<_>>();

        assert!(get().unwrap_err().contains("Set ASSIM_SPEC"));
        assert!(get().unwrap_err().contains("SHA-256 is wrong"));
        assert!(copies().is_empty());
        // Only one reply is left after the first of these, so the others come from the cache.
        for _ in 0..3 {
            assert_eq!(get().unwrap(), b"abc");
        }
        fs::write(&copies()[0], "damaged").unwrap();
        assert_eq!(get().unwrap(), b"abc");
        assert_eq!(fs::read(&copies()[0]).unwrap(), b"abc");
    }
}
