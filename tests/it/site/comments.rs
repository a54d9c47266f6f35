use greenflag_stand_in::{Fault, StandIn};
use serde_json::{Value, json};

use super::{log_in, visit, website};
use crate::harness::assert_has;

const AWKWARD: &str = "<b>Tom & \"Jerry\"</b> &amp; {\"error\": \"isFlood\"} ☁";

/// The `source`, the `source_id` and the stand-in's name of a project, a studio and a profile.
fn places(site: &StandIn) -> [(&'static str, String, String); 3] {
    let project = site.state().add_slide_show("pico", 1);
    let studio = site.state().add_studio("pico", "Best");
    [
        ("project", project.to_string(), format!("project/{project}")),
        ("studio", studio.to_string(), format!("studio/{studio}")),
        ("profile", "pico".into(), "user/pico".into()),
    ]
}

fn with(source: &str, id: &str, mut arguments: Value) -> Value {
    (arguments["source"], arguments["source_id"]) = (source.into(), id.into());
    arguments
}

fn contents(page: &Value) -> Vec<String> {
    page["comments"].as_array().unwrap().iter().map(|it| it["comment"]["content"].as_str().unwrap().into()).collect()
}

fn numbers(range: impl Iterator<Item = u32>) -> Vec<String> {
    range.map(|number| number.to_string()).collect()
}

#[tokio::test]
async fn a_comment_and_a_reply_are_posted_once_and_read_back_as_typed() {
    let site = website();
    let session = log_in(&site).await;
    let gobo = site.state().user("gobo").id;
    for (source, id, _) in places(&site) {
        let posted = session.json("social_post_comment", with(source, &id, json!({"content": AWKWARD}))).await;
        assert_eq!((&posted["content"], &posted["author_name"]), (&json!(AWKWARD), &json!("gobo")), "{source}");
        assert_eq!((posted["id"].is_string(), &posted["is_top_level"]), (source == "profile", &json!(true)));
        let arguments = json!({"content": "Me too", "parent_id": posted["id"], "commentee_id": gobo});
        let reply = session.json("social_reply_to_comment", with(source, &id, arguments)).await;
        assert_eq!((&reply["parent_id"], &reply["is_top_level"]), (&posted["id"], &json!(false)));

        let page = session.json("social_get_comments", with(source, &id, json!({"include_replies": true}))).await;
        assert_eq!((contents(&page), page["untrusted"].is_string()), (vec![AWKWARD.to_owned()], true));
        let thread = &page["comments"][0];
        assert_eq!((&thread["comment"]["author_id"], &thread["comment"]["reply_count"]), (&json!(gobo), &json!(1)));
        assert_eq!(thread["comment"]["datetime_created"], "2024-05-06T07:08:09Z");
        assert_eq!((&thread["replies"][0]["id"], &thread["replies"][0]["parent_id"]), (&reply["id"], &posted["id"]));
    }
    assert_eq!(site.state().comments.len(), 6);
}

#[tokio::test]
async fn comments_and_replies_page_past_40_with_no_login() {
    let site = website();
    let session = visit(&site).await;
    for (source, id, place) in places(&site) {
        let ids: Vec<_> = (0..70).map(|n| site.state().add_comment(&place, None, "gobo", &n.to_string())).collect();
        (0..45).for_each(|n| _ = site.state().add_comment(&place, Some(ids[0]), "pico", &n.to_string()));
        let first = session.json("social_get_comments", with(source, &id, json!({"limit": 50}))).await;
        assert_eq!((contents(&first), &first["has_more"]), (numbers((20..70).rev()), &json!(true)), "{source}");
        let next =
            if source == "profile" { json!({"limit": 50, "page": 2}) } else { json!({"limit": 50, "offset": 50}) };
        let rest = session.json("social_get_comments", with(source, &id, next)).await;
        assert_eq!((contents(&rest), &rest["has_more"]), (numbers((0..20).rev()), &json!(false)), "{source}");

        let arguments = json!({"comment_id": ids[0], "limit": 100, "offset": 2});
        let replies = session.json("social_get_comment_replies", with(source, &id, arguments)).await;
        assert_eq!(contents(&replies), numbers(2..45), "{source}");
    }
    let mut all = Vec::new();
    for page in 1..=4 {
        let page = session.json("social_get_comments", with("profile", "pico", json!({"page": page}))).await;
        assert_eq!(page["has_more"] == false, page["returned"] == 0);
        all.extend(contents(&page));
    }
    assert_eq!(all, numbers((0..70).rev()));
    assert_has(
        &session.error("social_get_comment_replies", with("profile", "pico", json!({"comment_id": 1}))).await,
        "no top-level",
    );
    assert_has(&session.error("social_get_comments", with("profile", "nobody", json!({}))).await, "no user 'nobody'");
}

#[tokio::test]
async fn rejections_that_arrive_with_status_200_are_errors() {
    let site = website();
    let session = log_in(&site).await;
    for (source, id, _) in places(&site) {
        let post = |content: &str| with(source, &id, json!({"content": content}));
        session.json("social_post_comment", post("Hi")).await;
        assert_has(&session.error("social_post_comment", post("Hi")).await, "too fast");
        site.state().user("gobo").is_muted = true;
        assert_has(&session.error("social_post_comment", post("Hello")).await, "muted until 2096-10-02");
        site.state().user("gobo").is_muted = false;
        session.questions();
        assert_has(&session.error("social_post_comment", post(" \n")).await, "blank");
        assert_has(&session.error("social_post_comment", post(&"é".repeat(501))).await, "501 characters");
        assert!(session.questions().is_empty());
    }
    assert_eq!(site.state().comments.len(), 3);
}

#[tokio::test]
async fn a_comment_that_may_have_landed_is_not_sent_again() {
    let site = website();
    let session = log_in(&site).await;
    for (source, id, _) in places(&site) {
        for fault in [Fault::LoseReply, Fault::status(503), Fault::Reply(200, "<html>".into())] {
            site.state().requests.clear();
            site.fail("POST", 1, fault);
            let error = session.error("social_post_comment", with(source, &id, json!({"content": "Once"}))).await;
            assert_has(&error, "check before trying again");
            assert_eq!(site.state().writes().len(), 1);
        }
    }
    assert_eq!(site.state().comments.len(), 3);
}

#[tokio::test]
async fn comments_that_are_turned_off_give_a_note() {
    let site = website();
    let session = log_in(&site).await;
    let [(source, id, _), ..] = places(&site);
    site.state().project(id.parse().unwrap()).are_comments_off = true;
    assert_eq!(
        session.json("social_get_comments", with(source, &id, json!({}))).await["note"],
        "Comments are turned off."
    );
    assert_has(&session.error("social_post_comment", with(source, &id, json!({"content": "Hi"}))).await, "turned off");
}
