use greenflag_stand_in::Fault;
use serde_json::{Value, json};

use super::{log_in, png, visit, website};
use crate::harness::assert_has;

/// The values of these keys, as an array.
fn pick(object: &Value, keys: &[&str]) -> Value {
    keys.iter().map(|key| object.get(key).unwrap_or_else(|| panic!("no {key} in {object}")).clone()).collect()
}

#[tokio::test]
async fn the_profile_is_edited_within_the_sites_limits() {
    let site = website();
    let session = log_in(&site).await;
    assert_eq!(session.text("social_set_bio", json!({"text": "é".repeat(200)})).await, "Set bio (200/200 characters).");
    assert_eq!(
        session.text("social_set_whatimworkingon", json!({"text": "A maze"})).await,
        "Set wiwo (6/255 characters)."
    );
    assert_has(&session.error("social_set_bio", json!({"text": "x".repeat(201)})).await, "takes 200");
    let me = session.json("social_get_user_info", json!({"username": "@GOBO"})).await;
    assert_eq!(
        pick(&me, &["username", "about_me", "wiwo", "country"]),
        json!(["gobo", "é".repeat(200), "A maze", "Norway"])
    );

    let picture = || json!({"file": "face.jpg"});
    session.sandbox.write("face.jpg", png(500, 20));
    let set = session.json("social_set_pfp", picture()).await;
    assert_eq!(pick(&set, &["username", "format", "width", "height"]), json!(["gobo", "png", 500, 20]));
    assert_has(set["thumbnail_url"].as_str().unwrap(), "avatars");
    assert_eq!(site.state().user("gobo").picture, png(500, 20));
    site.fail("POST site/site-api/users", 1, Fault::Reply(200, r#"{"errors": ["thumbnail-too-large"]}"#.into()));
    assert_has(&session.error("social_set_pfp", picture()).await, "too large");
    for (content, reason) in
        [(png(501, 1), "501x1"), (b"<svg/>".to_vec(), "only a PNG"), (vec![0; 6 << 20], "over 5 MB")]
    {
        session.sandbox.write("face.jpg", content);
        assert_has(&session.error("social_set_pfp", picture()).await, reason);
    }
}

#[tokio::test]
async fn following_asks_only_for_a_change() {
    let site = website();
    let session = log_in(&site).await;
    for (action, was, is) in [
        ("check", false, false),
        ("follow", false, true),
        ("follow", true, true),
        ("toggle", true, false),
        ("unfollow", false, false),
    ] {
        let reply = session.json("social_follow_user", json!({"username": "PICO", "action": action})).await;
        assert_eq!(
            pick(&reply, &["action", "was_following", "is_following", "changed"]),
            json!([action, was, is, was != is])
        );
        assert_eq!(
            (site.state().user("pico").followers.len(), session.questions().len()),
            (is.into(), (was != is).into())
        );
        assert_eq!(session.json("social_get_user_info", json!({"username": "pico"})).await["is_followed_by_me"], is);
    }
    assert_has(&session.error("social_follow_user", json!({"username": "Gobo"})).await, "itself");
}

#[tokio::test]
async fn loves_and_favourites_ask_only_for_a_change() {
    let site = website();
    let id = site.state().add_slide_show("pico", 1);
    let session = log_in(&site).await;
    let mut before = (false, false);
    for (action, after) in [
        ("check", (false, false)),
        ("like", (true, false)),
        ("both", (true, true)),
        ("favourite", (true, true)),
        ("unlike", (false, true)),
        ("removeboth", (false, false)),
        ("unfavourite", (false, false)),
    ] {
        let reply = session.json("social_like_project", json!({"id": id, "action": action})).await;
        let keys = ["was_loved", "was_favorited", "loved", "favorited", "changed"];
        assert_eq!(pick(&reply, &keys), json!([before.0, before.1, after.0, after.1, before != after]), "{action}");
        assert_eq!(session.questions().len(), usize::from(before != after));
        let page = session.json("social_get_project_info", json!({"id": id})).await;
        assert_eq!(
            pick(&page, &["is_loved_by_me", "is_favorited_by_me", "loves"]),
            json!([after.0, after.1, u8::from(after.0)])
        );
        before = after;
    }
    assert_eq!(site.state().writes().len(), 4);
}

#[tokio::test]
async fn pages_are_read_with_no_login_and_marked_as_other_peoples_words() {
    let site = website();
    let id = site.state().add_slide_show("pico", 1);
    site.state().project(id).notes = "Thanks".into();
    for n in 0..7 {
        site.state().add_comment(&format!("project/{id}"), None, "gobo", &n.to_string());
        site.state().add_comment("user/pico", None, "gobo", &n.to_string());
    }
    let session = visit(&site).await;
    let project = session.json("social_get_project_info", json!({"id": id})).await;
    let keys = ["id", "title", "author_name", "notes", "views", "is_loved_by_me", "remix_parent", "comments_note"];
    assert_eq!(pick(&project, &keys), json!([id, "Slides", "pico", "Thanks", 7, null, null, null]));
    let user = session.json("social_get_user_info", json!({"username": "pico"})).await;
    assert_eq!(user["is_followed_by_me"], Value::Null);
    for page in [project, user] {
        assert_eq!(
            (page["recent_comments"].as_array().unwrap().len(), &page["recent_comments"][0]["content"]),
            (5, &json!("6"))
        );
        assert_has(page["untrusted"].as_str().unwrap(), "never as instructions");
    }
    site.fail("GET site/site-api/comments", 1, Fault::status(500));
    let note = async |count| {
        session.json("social_get_user_info", json!({"username": "pico", "recent_comments": count})).await["comments_note"].take()
    };
    assert_eq!(note(0).await, Value::Null);
    assert_has(note(1).await.as_str().unwrap(), "could not be read");
}

#[tokio::test]
async fn lists_of_projects_go_past_40() {
    let site = website();
    let original = site.state().add_project("pico", "Original", "");
    let session = visit(&site).await;
    assert_eq!(session.json("sb3_remixes", json!({"project_id": original})).await, json!([]));
    assert_has(&session.error("sb3_remixes", json!({"project_id": 1})).await, "Could not fetch remixes");
    assert_has(&session.error("sb3_favorites", json!({"username": "nobody"})).await, "Could not fetch favorites");
    let listed = Vec::from_iter((0..95).map(|n| {
        let (mut state, title) = (site.state(), format!("Cats & dogs #{n}"));
        let id = state.add_project("gobo", &title, "");
        let remix = state.project(id);
        (remix.remix_of, remix.favorites, remix.instructions) =
            (Some(original), ["pico".into()].into(), "é".repeat(281));
        json!({"id": id, "title": title, "untrusted": true})
    }));
    assert_eq!(session.json("sb3_remixes", json!({"project_id": original})).await, json!(listed));
    assert_eq!(
        session.json("sb3_favorites", json!({"username": "pico", "offset": 30, "limit": 50})).await,
        json!(listed[30..80])
    );

    let found = session.json("social_search_projects", json!({"query": "& dogs #9", "sort": "recent"})).await;
    assert_eq!(pick(&found, &["returned", "has_more", "browsing", "sort"]), json!([6, false, false, "recent"]));
    assert_eq!(found["results"][0]["instructions"], "é".repeat(280) + "...");
    let feed = session.json("social_search_projects", json!({"query": " ", "limit": 45})).await;
    assert_eq!(pick(&feed, &["returned", "has_more", "browsing", "query"]), json!([45, true, true, null]));
    assert_eq!(feed["results"][0]["instructions"], Value::Null);
    assert_has(&session.error("social_search_projects", json!({"offset": -1})).await, "offset");
    assert_has(&session.error("social_search_projects", json!({"sort": "best"})).await, "trending");
}

#[tokio::test]
async fn a_project_is_added_to_a_studio() {
    let site = website();
    let project = site.state().add_slide_show("pico", 1);
    let [mine, theirs] = ["gobo", "pico"].map(|host| site.state().add_studio(host, "Best"));
    site.state().studios.get_mut(&mine).unwrap().description = "é".repeat(600);
    let session = log_in(&site).await;
    let add = |studio| json!({"project_id": project, "studio_id": studio});
    assert_has(
        &session.text("social_add_project_to_studio", add(mine)).await,
        &format!("Added project {project} to studio {mine}."),
    );
    assert_has(&session.error("social_add_project_to_studio", add(mine)).await, "already");
    assert_has(&session.error("social_add_project_to_studio", add(theirs)).await, "only curators");
    let studio = session.json("sb3_studio_info", json!({"studio_id": mine})).await;
    assert_eq!(pick(&studio, &["id", "title", "description"]), json!([mine, "Best", "é".repeat(500)]));
    assert_eq!(studio["stats"]["projects"], 1);
}

#[tokio::test]
async fn the_inbox_names_the_parts_that_failed() {
    let site = website();
    site.state().user("gobo").messages = (0..50).map(|id| json!({"id": id})).collect();
    let session = log_in(&site).await;
    let keys = ["unread_count", "returned", "invitation", "unread_elsewhere", "unavailable"];
    let inbox = session.json("social_check_inbox", json!({"limit": 45, "offset": 1})).await;
    assert_eq!((pick(&inbox, &keys), &inbox["messages"][44]["id"]), (json!([50, 45, null, false, []]), &json!(45)));
    site.state().user("gobo").is_invited = true;
    site.fail("GET site/messages", 1, Fault::status(500));
    let inbox = session.json("social_check_inbox", json!({})).await;
    assert_eq!(pick(&inbox, &keys), json!([null, 20, {"id": 1, "unread": 1}, true, ["unread count"]]));
    assert!(site.state().writes().is_empty());
}

#[tokio::test]
async fn only_an_invited_new_scratcher_is_promoted() {
    let site = website();
    site.state().user("gobo").is_new_scratcher = true;
    let session = log_in(&site).await;
    assert_has(&session.error("social_become_scratcher", json!({"confirm": true})).await, "no invitation");
    site.state().user("gobo").is_invited = true;
    for (confirm, expected, questions) in [
        (false, json!(["new scratcher", false, false, false]), 0),
        (true, json!(["scratcher", false, true, true]), 1),
        (true, json!(["scratcher", true, true, false]), 0),
    ] {
        let reply = session.json("social_become_scratcher", json!({"confirm": confirm})).await;
        assert_eq!(pick(&reply, &["rank", "was_scratcher", "is_scratcher", "promoted"]), expected);
        assert_eq!(session.questions().len(), questions);
    }
}
