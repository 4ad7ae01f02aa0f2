//! Fetches one file.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use ureq::tls::{Certificate, RootCerts, TlsConfig};

const SILENCE_LIMIT: Duration = Duration::from_secs(60);
const PROGRESS_STEP_BYTES: u64 = 1 << 20;

/// It trusts the system's roots, as it must behind a company's proxy. hf-hub's client has only its own.
#[expect(deprecated, reason = "ring lacks post-quantum secrecy, which public files do not need")]
pub fn agent() -> ureq::Agent {
    let roots = rustls_native_certs::load_native_certs().certs;
    let roots: Vec<_> = roots.iter().map(|root| Certificate::from_der(root).to_owned()).collect();
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::new_with_certs(&roots))
        .unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into());
    ureq::Agent::config_builder()
        .tls_config(tls.build())
        .timeout_connect(Some(SILENCE_LIMIT))
        .timeout_per_read(Some(SILENCE_LIMIT))
        .build()
        .into()
}

pub fn fetch(
    agent: &ureq::Agent,
    url: &str,
    path: &Path,
    progress: impl Fn(u64, u64) -> Result<()>,
) -> Result<()> {
    let body = agent.get(url).call()?.into_body();
    let total_bytes = body.content_length().unwrap_or(0);
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let (mut source, mut file, mut done_bytes) = (body.into_reader(), File::create(path)?, 0);
    loop {
        match io::copy(&mut source.by_ref().take(PROGRESS_STEP_BYTES), &mut file)? {
            0 => return Ok(file.sync_all()?),
            bytes => done_bytes += bytes,
        }
        progress(done_bytes, total_bytes.max(done_bytes))?;
    }
}
