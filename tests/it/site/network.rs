use greenflag_stand_in::Fault;
use serde_json::json;

use super::{log_in, visit, website};
use crate::harness::{Session, assert_has};

#[tokio::test]
async fn a_read_is_tried_three_times_while_the_site_is_busy() {
    let site = website();
    let session = visit(&site).await;
    let in_body = Fault::Reply(200, r#"{"response": "Too many requests"}"#.into());
    for (fault, message) in [(Fault::status(429), "limiting"), (Fault::status(503), "503"), (in_body, "limiting")] {
        site.fail("GET api/search", 2, fault.clone());
        session.json("social_search_projects", json!({"query": "cat"})).await;
        site.fail("GET api/search", 3, fault);
        assert_has(&session.error("social_search_projects", json!({"query": "cat"})).await, message);
        assert_eq!(std::mem::take(&mut site.state().requests).len(), 6);
    }
    site.fail("GET api/search", 1, Fault::status(500));
    assert_has(&session.error("social_search_projects", json!({"query": "cat"})).await, "500");
}

#[tokio::test]
async fn a_redirect_takes_no_secret_away_from_scratch_and_repeats_no_write() {
    let site = website();
    let session = log_in(&site).await;
    site.fail("GET site/session", 1, Fault::Redirect("https://elsewhere.invalid/".into()));
    assert_has(&session.error("social_verify_session", json!({})).await, "redirects away");
    site.fail("GET site/session", 9, Fault::Redirect("/session/".into()));
    assert_has(&session.error("social_verify_session", json!({})).await, "loop");
    site.fail("PUT site/", 1, Fault::Redirect("/login/".into()));
    assert_has(&session.error("social_set_bio", json!({"text": "Hi"})).await, "log in again");
    assert_eq!(site.state().writes().len(), 1);
    assert!(site.state().requests.iter().all(|request| request.host == "site"));
}

#[tokio::test]
async fn a_web_page_or_an_error_object_with_status_200_is_no_success() {
    let site = website();
    let id = site.state().add_slide_show("gobo", 1);
    let session = log_in(&site).await;
    for (body, message) in
        [("\n<!DOCTYPE html><p>Log in to this network", "web page"), (r#"{"code": "BadRequest"}"#, "BadRequest")]
    {
        for (request, tool) in [("PUT api/proxy", "sb3_share_project"), ("GET projects/", "sb3_open_scratch_project")] {
            site.fail(request, 1, Fault::Reply(200, body.into()));
            assert_has(&session.error(tool, json!({"projectId": id})).await, message);
        }
    }
}

#[tokio::test]
async fn an_expired_login_still_opens_a_shared_project() {
    let site = website();
    let id = site.state().add_slide_show("pico", 1);
    let session = log_in(&site).await;
    site.fail("GET api/projects", 1, Fault::status(401));
    assert_eq!(session.json("sb3_open_scratch_project", json!({"projectId": id})).await["assets"], 1);
}

#[tokio::test]
async fn an_origin_that_is_not_valid_stops_every_request() {
    assert_has(
        &Session::start().await.error("sb3_remixes", json!({"project_id": 1})).await,
        "must be a loopback origin",
    );
}
