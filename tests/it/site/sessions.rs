use std::{fs, path::Path};

use greenflag_stand_in::{Fault, PASSWORD, StandIn};
use serde_json::{Value, json};

use super::{Person, visit, visit_with, website};
use crate::{
    harness::{Sandbox, Session, assert_has},
    http::HttpServer,
};

async fn with_store(site: &StandIn, store: &Path) -> Session<Person> {
    visit_with(site, Person::answering(|| true), |command| command.env("SCRATCH_MCP_SESSION_FILE", store)).await
}

fn password_of(name: &str) -> Value {
    json!({"scratch_username": name, "scratch_password": PASSWORD})
}

fn read(store: &Path) -> Value {
    fs::read_to_string(store).unwrap().parse().unwrap()
}

#[tokio::test]
async fn logins_are_remembered_chosen_and_forgotten() {
    let (site, sandbox) = (website(), Sandbox::new());
    let store = sandbox.path("new folder/sessions.json");
    let first = with_store(&site, &store).await;
    assert_has(
        &first.text("social_connect_session", password_of("gobo")).await,
        "Logged in as 'gobo'. It is the active",
    );
    assert_has(&first.text("social_connect_session", password_of("PICO")).await, "'gobo' is still the active");
    let chosen = first.text("social_set_active_session", json!({"username": " Pico "})).await;
    assert_eq!(chosen, "Successfully set active session to 'pico'.");
    assert_has(&first.error("social_set_active_session", json!({"username": "tera"})).await, "gobo, pico");
    assert!(!fs::read_to_string(&store).unwrap().contains(PASSWORD));

    let second = with_store(&site, &store).await;
    let entry = |name, is_active| json!({"username": name, "is_active": is_active, "persisted": true, "created_at": "2023-11-14T22:13:20Z"});
    assert_eq!(
        second.json("social_list_sessions", json!({})).await,
        json!({"active": "pico", "store_path": store, "sessions": [entry("gobo", false), entry("pico", true)]})
    );
    assert_eq!(
        second.json("social_verify_session", json!({})).await,
        json!({"username": "pico", "valid": true, "new_scratcher": false, "banned": false, "mute_status": {}})
    );

    site.fail("POST site/accounts/logout", 1, Fault::status(500));
    assert_has(&second.error("social_forget_session", json!({"username": "pico", "logout": true})).await, "still held");
    let forgotten = second.text("social_forget_session", json!({"username": "pico", "logout": true})).await;
    assert_eq!(forgotten, "Forgot session 'pico'. It was logged out on the site. The active session is 'gobo'.");
    assert_eq!((read(&store)["active"].take(), read(&store)["sessions"].as_array().unwrap().len()), (json!("gobo"), 1));
    assert_eq!(first.json("social_verify_session", json!({"username": "pico"})).await["valid"], false);
    site.fail("GET site/session", 3, Fault::status(429));
    assert_eq!(first.json("social_verify_session", json!({"username": "gobo"})).await["valid"], Value::Null);
}

#[tokio::test]
async fn both_logins_share_one_store_and_only_one_writes_it() {
    let site = website();
    let session = visit(&site).await;
    let mut gobo = password_of("gobo");
    gobo["remember"] = false.into();
    session.text("social_connect_session", gobo).await;
    session.json("sb3_scratch_login", json!({"username": "pico", "password": PASSWORD})).await;
    let listed = session.json("social_list_sessions", json!({})).await;
    assert_eq!((&listed["active"], &listed["sessions"][1]["persisted"]), (&json!("pico"), &json!(false)));
    session.text("social_set_active_session", json!({"username": "gobo"})).await;
    session.text("social_forget_session", json!({"username": "pico"})).await;
    assert!(!session.sandbox.path("data").exists() && session.questions().is_empty());
}

#[tokio::test]
async fn an_http_client_sees_neither_anothers_logins_nor_this_computers() {
    let (site, sandbox) = (website(), Sandbox::new());
    let store = sandbox.path("sessions.json");
    with_store(&site, &store).await.text("social_connect_session", password_of("pico")).await;
    let before = read(&store);
    let server = HttpServer::start(|command| {
        command.args(["--toolsets", "all"]).env("GREENFLAG_SITE_ORIGIN", site.origin());
        command.env("SCRATCH_MCP_SESSION_FILE", &store).env("HOME", sandbox.path(""))
    })
    .await;
    let first = server.connect().await;
    assert_has(
        &first.text("social_connect_session", password_of("gobo")).await,
        "It is the active session. It is in memory only",
    );
    let second = server.connect().await;
    assert_eq!(
        second.json("social_list_sessions", json!({})).await,
        json!({"active": null, "store_path": null, "sessions": []})
    );
    for arguments in [json!({"path_to_env": ".env"}), json!({"browser_name": "firefox"})] {
        assert_has(&second.error("social_connect_session", arguments).await, "only over stdio");
    }
    assert_eq!(read(&store), before);
}

#[tokio::test]
async fn an_existing_file_keeps_working_and_keeps_its_other_entries() {
    let (site, sandbox) = (website(), Sandbox::new());
    let bare_id = site.state().user("gobo").session_id().replace('"', "");
    let sessions = json!([{"username": "broken", "session_id": "x"}, {"username": "gobo", "session_id": bare_id}]);
    let saved = json!({"active": "gone", "sessions": sessions, "open_projects": [{"path_to_project": "/game"}]});
    sandbox.write("sessions.json", format!("\u{feff}{saved:#}").replace('\n', "\r\n"));
    let store = sandbox.path("sessions.json");
    let session = with_store(&site, &store).await;
    assert_eq!(session.json("social_verify_session", json!({})).await["valid"], true);

    let pasted = format!(" scratchsessionsid={};\n", site.state().user("pico").session_id());
    site.state().requests.clear();
    session.text("social_connect_session", json!({"scratch_session_id": pasted})).await;
    assert!(site.state().requests.is_empty());
    let after = read(&store);
    assert_eq!(after["sessions"].as_array().unwrap()[..2], sessions.as_array().unwrap()[..]);
    assert_eq!(after["sessions"][2]["session_id"], site.state().user("pico").session_id());
    assert_eq!(after["open_projects"], saved["open_projects"]);
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&store.metadata().unwrap()) & 0o777, 0o600);
}

#[tokio::test]
async fn an_unreadable_file_is_reported_and_never_overwritten() {
    let (site, sandbox) = (website(), Sandbox::new());
    for broken in [r#"{"sessions": [{"session_id": "half"#, "[]", r#"{"sessions": {}}"#] {
        sandbox.write("sessions.json", broken);
        let session = with_store(&site, &sandbox.path("sessions.json")).await;
        assert_has(&session.error("social_check_inbox", json!({})).await, "cannot be read");
        assert_has(&session.text("social_connect_session", password_of("gobo")).await, "was not saved");
        assert_has(
            session.json("social_list_sessions", json!({})).await["warning"].as_str().unwrap(),
            "Repair or remove",
        );
        session.text("social_forget_session", json!({"username": "gobo"})).await;
        assert_eq!(fs::read_to_string(sandbox.path("sessions.json")).unwrap(), broken);
    }
}

#[tokio::test]
async fn an_env_file_is_read_as_people_save_it() {
    let site = website();
    let session = visit(&site).await;
    let text = format!("# Mine\r\nexport SCRATCH_USERNAME=gobo\r\nSCRATCH_PASSWORD = {PASSWORD}\r\n");
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let by_id = format!("\u{feff}SCRATCH_SESSION_ID={}", site.state().user("gobo").session_id());
    for content in [text.into_bytes(), utf16, by_id.into_bytes()] {
        session.sandbox.write(".env", content);
        let arguments = json!({"path_to_env": ".env", "scratch_username": "pico", "scratch_password": PASSWORD});
        assert_has(&session.text("social_connect_session", arguments).await, "Logged in as 'gobo'");
    }
    session.sandbox.write(".env", "SCRATCH_USERNAME=gobo");
    assert_has(&session.error("social_connect_session", json!({"path_to_env": ".env"})).await, "must set");
}

/// Only on Linux does `HOME` alone decide where Firefox's profiles are looked for.
#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_browsers_cookies_are_read_only_when_it_is_named_and_the_user_agrees() {
    let (site, home) = (website(), Sandbox::new());
    let profile = home.path(".mozilla/firefox/a.default-release");
    fs::create_dir_all(&profile).unwrap();
    let cookies = rusqlite::Connection::open(profile.join("cookies.sqlite")).unwrap();
    cookies
        .execute("CREATE TABLE moz_cookies (name, value, host, path, expiry, isSecure, isHttpOnly, sameSite)", ())
        .unwrap();
    for (user, host) in [("pico", ".other.invalid"), ("gobo", ".scratch.mit.edu")] {
        let row = (site.state().user(user).session_id(), host);
        cookies
            .execute("INSERT INTO moz_cookies VALUES ('scratchsessionsid', ?, ?, '/', 9999999999, 1, 1, 0)", row)
            .unwrap();
    }
    let start = async |agrees| {
        visit_with(&site, Person::answering(move || agrees), |command| {
            command.env("HOME", home.path("")).env_remove("SWEET_COOKIE_FIREFOX_PROFILE")
        })
        .await
    };

    let session = start(false).await;
    for arguments in [json!({}), json!({"scratch_username": "gobo"})] {
        assert_has(&session.error("social_connect_session", arguments).await, "Give `scratch_username` with");
    }
    assert_has(
        &session.error("social_connect_session", json!({"browser_name": "vivaldi"})).await,
        "firefox, chrome, edge, safari",
    );
    assert_has(
        &session.error("social_connect_session", json!({"browser_name": "firefox", "confirm": true})).await,
        "did not agree",
    );
    assert_has(&session.only_question(), "cookies of firefox");
    assert_eq!(session.json("social_list_sessions", json!({})).await["sessions"], json!([]));

    let session = start(true).await;
    let as_pico = json!({"browser_name": "firefox", "scratch_username": "pico"});
    assert_has(&session.error("social_connect_session", as_pico).await, "logged in as 'gobo', not 'pico'");
    assert_has(
        &session.text("social_connect_session", json!({"browser_name": "firefox"})).await,
        "Logged in as 'gobo'",
    );
    assert_eq!(session.json("social_verify_session", json!({})).await["valid"], true);
}

#[tokio::test]
async fn no_secret_comes_back_even_if_the_site_repeats_it() {
    let site = website();
    let id = site.state().add_slide_show("gobo", 1);
    let (session_id, token) = {
        let mut state = site.state();
        (state.user("gobo").session_id().replace('"', ""), state.user("gobo").token())
    };
    let session = visit(&site).await;
    let wrong = session.error("sb3_scratch_login", json!({"username": "gobo", "password": "wrong"})).await;
    assert_has(&wrong, "Incorrect username or password");

    let all = format!("{session_id} {token}");
    site.fail("POST site/login", 1, Fault::Reply(200, json!([{"success": 0, "msg": PASSWORD}]).to_string()));
    site.fail("PUT site/", 1, Fault::Reply(200, json!({"errors": [all]}).to_string()));
    site.fail("PUT site/", 1, Fault::Reply(200, json!({"code": all}).to_string()));
    site.fail("PUT site/", 1, Fault::Reply(500, all));
    site.fail("GET api/users/gobo/messages", 1, Fault::Reply(200, json!({"code": token}).to_string()));
    site.fail("GET projects/", 1, Fault::status(500));
    let bio = || ("social_set_bio", json!({"text": "Hi"}));
    for (tool, arguments) in [
        ("social_connect_session", password_of("gobo")),
        ("social_connect_session", json!({"scratch_session_id": session_id[1..]})),
        ("social_connect_session", json!({"scratch_username": session_id, "scratch_password": PASSWORD})),
        ("social_connect_session", password_of("gobo")),
        ("social_list_sessions", json!({})),
        ("social_verify_session", json!({})),
        ("social_check_inbox", json!({})),
        ("social_get_project_info", json!({"id": id})),
        ("sb3_open_scratch_project", json!({"projectId": id})),
        bio(),
        bio(),
        bio(),
    ] {
        let reply = json!([json!(session.call(tool, arguments).await), session.questions()]).to_string();
        for secret in [PASSWORD, &session_id[1..40], &token[..20], "project-token", "me@mail"] {
            assert!(!reply.contains(secret), "{tool}: {reply}");
        }
    }
}
