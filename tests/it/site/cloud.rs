use greenflag_stand_in::{Fault, StandIn};
use serde_json::{Value, json};

use super::{log_in, visit, website};
use crate::harness::assert_has;

fn game(site: &StandIn, variables: &[&str]) -> u64 {
    let id = site.state().add_slide_show("pico", 1);
    site.state().project(id).cloud = variables.iter().map(|name| (format!("☁ {name}"), "0".into())).collect();
    id
}

fn set(id: u64, name: &str, value: &str) -> Value {
    json!({"project_id": id, "name": name, "value": value})
}

#[tokio::test]
async fn variables_are_set_read_and_logged() {
    let site = website();
    let id = game(&site, &["score", "world"]);
    let old = |verb, name, value| json!({"user": "pico", "verb": verb, "name": name, "value": value, "timestamp": 1});
    site.state().project(id).cloud_log =
        vec![old("set_var", "☁ gone", "1"), old("del_var", "☁ gone", ""), old("set_var", "☁ logged", "2")];
    let session = log_in(&site).await;
    assert_eq!(
        session.text("sb3_cloud_set_var", set(id, "score", "-1.5")).await,
        format!("Set cloud var 'score' to '-1.5' on project {id}.")
    );
    let long = "7".repeat(256);
    session.text("sb3_cloud_set_var", set(id, "☁\u{fe0f} world", &long)).await;
    let read = || session.json("sb3_cloud_get_vars", json!({"project_id": id}));
    assert_eq!(read().await, json!({"☁ logged": "2", "☁ score": "-1.5", "☁ world": long}));
    site.fail("GET clouddata/logs", 1, Fault::status(502));
    assert_eq!(read().await, json!({"☁ score": "-1.5", "☁ world": long}));

    let stranger = visit(&site).await;
    let log = stranger.json("sb3_cloud_logs", json!({"project_id": id, "limit": 1, "offset": 1})).await;
    assert_eq!((&log[0]["user"], &log[0]["value"], log.get(1)), (&json!("gobo"), &json!("-1.5"), None));
    assert_has(&stranger.error("sb3_cloud_get_vars", json!({"project_id": id})).await, "Nobody is logged in");
}

#[tokio::test]
async fn a_write_past_the_clouds_limits_is_refused_before_the_question() {
    let site = website();
    let id = game(&site, &["a", "b", "c", "d", "e", "f", "g", "h", "i", "score"]);
    let session = log_in(&site).await;
    for (name, value, reason) in [
        ("score", "ten", "only a number"),
        ("score", "", "only a number"),
        ("score", &"1".repeat(257), "257 characters"),
        ("☁ ", "1", "blank"),
        ("scor", "1", "Did you mean `☁ score`?"),
    ] {
        assert_has(&session.error("sb3_cloud_set_var", set(id, name, value)).await, reason);
    }
    assert_eq!((session.questions().len(), site.state().writes().len()), (0, 0));
}

#[tokio::test]
async fn a_write_that_the_server_drops_is_an_error() {
    let site = website();
    let id = game(&site, &["score"]);
    let session = log_in(&site).await;
    assert_has(&session.error("sb3_cloud_set_var", set(id, "other", "1")).await, "does not show it");
    site.state().user("gobo").is_new_scratcher = true;
    assert_has(&session.error("sb3_cloud_set_var", set(id, "score", "1")).await, "New Scratchers");
    site.state().user("gobo").is_logged_in = false;
    assert_has(&session.error("sb3_cloud_get_vars", json!({"project_id": id})).await, "log in again");
}

#[tokio::test]
async fn writes_in_a_row_keep_to_the_clouds_rate() {
    let site = website();
    let id = game(&site, &["score"]);
    let session = log_in(&site).await;
    for value in 1..=12 {
        session.text("sb3_cloud_set_var", set(id, "score", &value.to_string())).await;
    }
    assert_eq!(site.state().project(id).cloud_log.len(), 12);
}
