//! Cloud variables.

use std::time::{Duration, Instant};

use greenflag_mcp::Consent;
use serde_json::{Map, Value};

use crate::{
    Error, Id, Login, Result, Site, Window,
    error::{check_length, require},
    http::{CloudSocket, Host},
    limits,
};

const PREFIX: char = '☁';
/// The server marks no end to its values, so they are taken to be complete after this long,
const LONGEST_WAIT: Duration = Duration::from_secs(1);
/// or once it has begun and then paused for this long.
const PAUSE: Duration = Duration::from_millis(200);
const LOG_ROWS: usize = 100;

/// A name and a value that the cloud server takes.
pub struct CloudSetting {
    name: String,
    value: String,
}

impl CloudSetting {
    /// The name may lack its leading cloud.
    pub fn new(name: &str, value: &str) -> Result<Self> {
        // Keyboards add a variation selector to the cloud.
        let bare = name.strip_prefix(PREFIX).map(|rest| rest.strip_prefix('\u{fe0f}').unwrap_or(rest));
        let bare = bare.map_or(name, |rest| rest.strip_prefix(' ').unwrap_or(rest));
        require!(!bare.trim().is_empty(), "The variable's name is blank.");
        let is_numeric = value.bytes().all(|byte| byte.is_ascii_digit() || matches!(byte, b'.' | b'-'));
        require!(is_numeric && !value.is_empty(), "A cloud variable holds only a number: digits, . and -.");
        check_length("value", value, limits::CLOUD_VALUE_CHARACTERS)?;
        Ok(Self { name: format!("{PREFIX} {bare}"), value: value.to_owned() })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    fn is_in(&self, variables: &Map<String, Value>) -> bool {
        match variables.get(&self.name) {
            Some(Value::Number(number)) => number.as_f64() == self.value.parse().ok(),
            value => value.is_some_and(|value| *value == self.value),
        }
    }
}

impl Site {
    /// Rows of `{user, verb, name, value, timestamp}`, newest first.
    pub async fn cloud_log(&self, project: Id, window: Window) -> Result<Vec<Value>> {
        let request = Host::Cloud.at("/logs").query("projectid", project);
        match self.read(request.query("limit", window.limit).query("offset", window.offset)).await?.json()? {
            Value::Array(rows) => Ok(rows.into_iter().take(window.limit).collect()),
            _ => Err(Error::Unexpected("it is not a list")),
        }
    }

    /// The values in the recent log, overlaid with those that the server sends now.
    pub async fn cloud_variables(&self, login: &Login, project: Id) -> Result<Map<String, Value>> {
        let log = self.cloud_log(project, Window { offset: 0, limit: LOG_ROWS });
        let (log, live) = tokio::join!(log, self.listen(login, project, |_| false));
        let mut variables = Map::new();
        // The log only fills gaps, so the read goes on without it.
        for row in log.unwrap_or_default().iter().rev() {
            match (row["verb"].as_str(), row["name"].as_str()) {
                (Some("set_var" | "create_var"), Some(name)) => variables.insert(name.into(), row["value"].clone()),
                (Some("del_var" | "rename_var"), Some(name)) => variables.shift_remove(name),
                _ => None,
            };
        }
        variables.extend(live?);
        Ok(variables)
    }

    /// Refuses a new variable in a project that has all that it may.
    pub async fn check_cloud_room(&self, login: &Login, project: Id, setting: &CloudSetting) -> Result<()> {
        let (name, most) = (&setting.name, limits::CLOUD_VARIABLES);
        let variables = self.listen(login, project, |variables| variables.contains_key(name)).await?;
        require!(
            variables.contains_key(name) || variables.len() < most,
            "The project has its {most} cloud variables, and {name:?} is not one. {}",
            greenflag_mcp::suggest(name, variables.keys())
        );
        Ok(())
    }

    /// The server acknowledges nothing, so the value is read back over a second connection.
    pub async fn set_cloud_variable(
        &self,
        consent: &Consent,
        login: &Login,
        project: Id,
        setting: &CloudSetting,
    ) -> Result<()> {
        let mut socket = CloudSocket::open(self, login, project).await?;
        socket.set(consent, &setting.name, &setting.value).await?;
        socket.close().await;
        let now = self.listen(login, project, |variables| setting.is_in(variables)).await.map_err(Error::uncertain)?;
        require!(
            setting.is_in(&now),
            "The value was sent, but the cloud server does not show it. It ignores New Scratchers and variables that \
             the project lacks, or a player has changed the value since."
        );
        Ok(())
    }

    async fn listen(
        &self,
        login: &Login,
        project: Id,
        enough: impl Fn(&Map<String, Value>) -> bool,
    ) -> Result<Map<String, Value>> {
        let mut socket = CloudSocket::open(self, login, project).await?;
        let (mut variables, start) = (Map::new(), Instant::now());
        while let Some(left) = LONGEST_WAIT.checked_sub(start.elapsed()).filter(|_| !enough(&variables)) {
            match socket.receive(if variables.is_empty() { left } else { left.min(PAUSE) }).await? {
                Some(values) => variables.extend(values),
                None => break,
            }
        }
        socket.close().await;
        Ok(variables)
    }
}
