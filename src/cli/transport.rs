//! The options that both MCP servers share.

use std::{
    env,
    io::{self, IsTerminal},
    net::{IpAddr, Ipv4Addr},
    time::Duration,
};

use anyhow::{Result, ensure};
use greenflag_mcp::{Http, Server};

/// The token is not an option, since other users of a machine can read its command lines.
const TOKEN: &str = "GREENFLAG_HTTP_TOKEN";
const DEFAULT_PORT: u16 = 8000;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Kind {
    Stdio,
    Http,
}

#[derive(clap::Args)]
pub struct Transport {
    /// How clients connect: standard input and output, or streamable HTTP at /mcp
    #[arg(long, default_value = "stdio")]
    transport: Kind,
    /// The HTTP port; 0 picks a free one [default: 8000]
    #[arg(long)]
    port: Option<u16>,
    /// The HTTP address. Any but loopback needs a bearer token in GREENFLAG_HTTP_TOKEN [default: 127.0.0.1]
    #[arg(long, value_name = "ADDRESS", value_parser = address)]
    host: Option<IpAddr>,
    /// The most HTTP sessions at once
    #[arg(long, value_name = "N", default_value_t = 64, value_parser = clap::value_parser!(u16).range(1..))]
    max_sessions: u16,
    /// End an HTTP session once its client has been away this long
    #[arg(long, value_name = "SECONDS", default_value_t = 3600, value_parser = clap::value_parser!(u32).range(1..))]
    idle_timeout: u32,
}

fn address(text: &str) -> Result<IpAddr, &'static str> {
    if text == "localhost" { Ok(Ipv4Addr::LOCALHOST.into()) } else { text.parse().or(Err("expected an IP address")) }
}

impl Transport {
    pub fn is_http(&self) -> bool {
        self.transport == Kind::Http
    }

    pub fn serve<S: 'static>(self, server: Server<S>) -> Result<()> {
        if !self.is_http() {
            ensure!(self.port.is_none() && self.host.is_none(), "--port and --host need `--transport http`.");
            if io::stdin().is_terminal() {
                eprintln!("Waiting for an MCP client on standard input. For the commands, see `greenflag --help`.");
            }
            return server.serve_stdio();
        }
        let host = self.host.unwrap_or(Ipv4Addr::LOCALHOST.into());
        let token = env::var_os(TOKEN).map(|token| token.to_string_lossy().trim().to_owned());
        ensure!(
            token.is_some() || host.is_loopback(),
            "Other machines can reach {host}, so it needs a bearer token. Set {TOKEN} to a long random text."
        );
        let http = Http {
            address: (host, self.port.unwrap_or(DEFAULT_PORT)).into(),
            token,
            most_sessions: self.max_sessions.into(),
            idle_time: Duration::from_secs(self.idle_timeout.into()),
        };
        server.serve_http(http, |url| eprintln!("Serving MCP at {url}"))
    }
}
