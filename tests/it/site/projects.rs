use std::{fs, path::Path, sync::Arc, time::Duration};

use greenflag_sb3::Project;
use greenflag_stand_in::{Fault, PASSWORD, StandIn};
use serde_json::{Value, json};

use super::{Person, log_in, log_in_with, visit, visit_with, website};
use crate::harness::{GAME, Session, assert_has};

fn content(site: &StandIn, id: u64) -> Value {
    serde_json::from_slice(&site.state().project(id).content).unwrap()
}

fn retitle_first_slide(site: &StandIn, id: u64, name: &str) {
    let mut json = content(site, id);
    json["targets"][0]["costumes"][0]["name"] = name.into();
    site.state().project(id).content = json.to_string().into();
}

/// Opens the example game from a file, after a change to it.
async fn open_changed_game(session: &Session<Person>, change: impl FnOnce(&mut Project, &mut Value)) {
    let mut game = Project::open(GAME.as_ref()).unwrap();
    let mut json = game.to_json();
    change(&mut game, &mut json);
    let mut changed = Project::from_json(json).unwrap();
    game.asset_names().for_each(|name| changed.insert_asset(name.into(), game.asset(name).unwrap()));
    session.sandbox.write("changed.sb3", changed.to_bytes(0).unwrap());
    session.json("sb3_open_project", json!({"path": "changed.sb3"})).await;
}

#[tokio::test]
async fn a_game_is_created_opened_edited_playtested_pushed_and_shared() {
    let site = website();
    let person = Person::answering(|| true);
    let session = visit_with(&site, person, |it| it.env("SCRATCH_USER", "GOBO").env("SCRATCH_PASS", PASSWORD)).await;
    let login = session.json("sb3_scratch_login", json!({})).await;
    assert_eq!(login, json!({"loggedIn": true, "username": "gobo", "userId": site.state().user("gobo").id}));

    let opened = session.json("sb3_open_project", json!({"path": GAME})).await;
    let page = json!({"create": true, "title": "Stars & #1", "instructions": "Use the arrows."});
    let created = session.json("sb3_push_to_scratch", page).await;
    assert_has(&session.only_question(), "As 'gobo' on scratch.mit.edu, create a new, unshared project");
    let id: u64 = created["projectId"].as_str().unwrap().parse().unwrap();
    assert_eq!((&created["saved"], &created["assets"]), (&json!(format!("scratch:{id}")), &opened["assets"]));
    let first = site.state().project(id).clone();
    assert_eq!((&*first.title, &*first.instructions, first.is_shared), ("Stars & #1", "Use the arrows.", false));
    assert_eq!(
        image::load_from_memory(&first.thumbnail).unwrap().into_rgb8(),
        session.image("sb3_screenshot", json!({})).await
    );

    let reopened = session.json("sb3_open_scratch_project", json!({"projectId": id})).await;
    for key in ["sprites", "variables", "lists", "broadcasts", "assets", "meta"] {
        assert_eq!(reopened[key], opened[key], "{key}");
    }
    session.json("sb3_set_variable", json!({"target": "Stage", "name": "edition", "value": 2})).await;
    assert_has(&session.error("sb3_open_scratch_project", json!({"projectId": id})).await, "unsaved edits");
    session.json("sb3_vm_load", json!({})).await;
    session.json("sb3_vm_green_flag", json!({})).await;
    assert_eq!(session.json("sb3_vm_run", json!({"seconds": 1})).await["framesRun"], 30);

    let pushed = session.json("sb3_push_to_scratch", json!({})).await;
    let question = session.only_question();
    assert!(question.contains("overwrite the project \"Stars & #1\"") && !question.contains("WARNING"), "{question}");
    let backup = Project::open(Path::new(pushed["backup"].as_str().unwrap())).unwrap();
    assert_eq!(
        (backup.to_json_text().into_bytes(), json!(backup.asset_count())),
        (first.content, opened["assets"].clone())
    );

    assert_eq!(session.json("sb3_share_project", json!({})).await["shared"], format!("scratch:{id}"));
    for reader in [session, visit(&site).await] {
        reader.json("sb3_open_scratch_project", json!({"projectId": id})).await;
        assert_eq!(reader.json("sb3_get_target", json!({"name": "Stage"})).await["variables"]["edition"], 2);
    }
    assert!(site.state().requests.iter().all(|it| it.header("user-agent").unwrap().starts_with("greenflag/")));
}

#[tokio::test]
async fn only_an_unshared_project_needs_a_login_and_then_its_owners() {
    let site = website();
    let [shared, mine, theirs] = ["pico", "gobo", "pico"].map(|author| site.state().add_slide_show(author, 1));
    for id in [mine, theirs] {
        site.state().project(id).is_shared = false;
    }
    let open = |id| json!({"projectId": format!("https://scratch.mit.edu/projects/{id}/editor")});
    let stranger = visit(&site).await;
    assert_eq!(stranger.json("sb3_open_scratch_project", open(shared)).await["opened"], format!("scratch:{shared}"));
    assert_has(&stranger.error("sb3_open_scratch_project", open(mine)).await, "sb3_scratch_login");
    let owner = log_in(&site).await;
    assert_eq!(owner.json("sb3_open_scratch_project", open(mine)).await["assets"], 1);
    assert_has(&owner.error("sb3_open_scratch_project", open(theirs)).await, "shared or belongs to 'gobo'");
}

#[tokio::test]
async fn assets_move_many_at_once_and_missing_ones_are_named() {
    let site = website();
    let id = site.state().add_slide_show("gobo", 100);
    let (lost, bytes) = site.state().assets.pop_first().unwrap();
    let session = log_in(&site).await;
    site.state().latency = Duration::from_millis(50);
    let opened = session.json("sb3_open_scratch_project", json!({"projectId": id})).await;
    assert_eq!((&opened["assets"], &opened["missingAssets"]), (&json!(99), &json!([lost])));
    assert!((8..=16).contains(&std::mem::take(&mut site.state().most_in_flight)));

    assert_has(&session.error("sb3_push_to_scratch", json!({})).await, &lost);
    site.state().assets.insert(lost, bytes);
    assert_eq!(session.json("sb3_push_to_scratch", json!({})).await["assets"], 100);
    assert!((8..=16).contains(&site.state().most_in_flight));
    assert_eq!(site.state().writes().last().unwrap(), &format!("PUT projects/{id}"));
}

#[tokio::test]
async fn a_project_that_is_stored_as_a_zip_opens() {
    let site = website();
    let id = site.state().add_project("pico", "Zipped", fs::read(GAME).unwrap());
    let opened = visit(&site).await.json("sb3_open_scratch_project", json!({"projectId": id})).await;
    assert_eq!(opened["assets"], Project::open(GAME.as_ref()).unwrap().asset_count());
}

#[tokio::test]
async fn the_default_target_follows_the_open_project() {
    let site = website();
    let [mine, theirs] = ["gobo", "pico"].map(|author| site.state().add_slide_show(author, 1));
    let session = log_in(&site).await;
    session.json("sb3_open_scratch_project", json!({"projectId": mine})).await;
    session.json("sb3_open_project", json!({"path": GAME})).await;
    for tool in ["sb3_push_to_scratch", "sb3_share_project"] {
        assert_has(&session.error(tool, json!({})).await, "Give `projectId`");
        assert_has(&session.error(tool, json!({"projectId": theirs})).await, "belongs to 'pico'");
    }
    assert_eq!((session.questions().len(), site.state().writes().len()), (0, 0));

    session.json("sb3_open_scratch_project", json!({"projectId": theirs})).await;
    let remix = session.json("sb3_push_to_scratch", json!({"create": true, "title": "Mine now"})).await;
    assert_has(&session.only_question(), &format!("remix of https://scratch.mit.edu/projects/{theirs}/"));
    assert_eq!(site.state().projects.last_key_value().unwrap().1.remix_of, Some(theirs));
    assert_eq!(session.json("sb3_push_to_scratch", json!({})).await["saved"], remix["saved"]);
}

#[tokio::test]
async fn the_question_says_when_the_sites_version_is_not_the_one_that_was_opened() {
    let site = website();
    let [id, other] = [1, 2].map(|slides| site.state().add_slide_show("gobo", slides));
    let session = log_in(&site).await;
    session.json("sb3_open_scratch_project", json!({"projectId": id})).await;
    retitle_first_slide(&site, id, "edited in the browser");
    let backup = session.json("sb3_push_to_scratch", json!({})).await["backup"].take();
    assert_has(&session.only_question(), "WARNING: it has changed on the site");
    assert_has(&Project::open(Path::new(backup.as_str().unwrap())).unwrap().to_json_text(), "edited in the browser");

    session.json("sb3_push_to_scratch", json!({})).await;
    assert!(!session.only_question().contains("WARNING"));
    session.json("sb3_push_to_scratch", json!({"projectId": other})).await;
    assert_has(&session.only_question(), "WARNING: it was not opened here");
}

#[tokio::test]
async fn a_save_from_elsewhere_during_the_question_is_not_overwritten() {
    let site = Arc::new(website());
    let id = site.state().add_slide_show("gobo", 1);
    let browser = site.clone();
    let person = Person::answering(move || {
        retitle_first_slide(&browser, id, "just saved");
        true
    });
    let session = log_in_with(&site, person).await;
    session.json("sb3_open_scratch_project", json!({"projectId": id})).await;
    assert_has(&session.error("sb3_push_to_scratch", json!({})).await, "saved from elsewhere");
    assert_eq!(content(&site, id)["targets"][0]["costumes"][0]["name"], "just saved");
}

#[tokio::test]
async fn a_fault_at_each_step_of_a_push_leaves_the_sites_project_whole() {
    let site = website();
    let id = site.state().add_slide_show("gobo", 1);
    let before = site.state().project(id).clone();
    let session = log_in(&site).await;
    let game = session.json("sb3_open_project", json!({"path": GAME})).await;
    let push = json!({"projectId": id});

    site.state().requests.clear();
    session.json("sb3_push_to_scratch", push.clone()).await;
    let steps: Vec<_> = site.state().requests.iter().map(|request| request.line()).collect();
    // The project and its content twice, the backup's one asset, the new assets and the JSON.
    assert_eq!(steps.len() as u64, 4 + 1 + game["assets"].as_u64().unwrap() + 1, "{steps:?}");
    let after = site.state().project(id).clone();

    for (index, step) in steps.iter().enumerate() {
        let bodies = [r#"{"response": "Too many requests"}"#, "<html>Down for maintenance", r#"{"status": "error"}"#];
        let in_disguise = bodies.into_iter().take(if step.starts_with("GET") { 2 } else { 3 });
        for fault in in_disguise.map(|body| Fault::Reply(200, body.into())).chain([500, 400].map(Fault::status)) {
            *site.state().project(id) = before.clone();
            site.fail_from(step, steps[..index].iter().filter(|earlier| *earlier == step).count(), fault.clone());
            session.error("sb3_push_to_scratch", push.clone()).await;
            site.recover();
            assert_eq!(*site.state().project(id), before, "{step}: {fault:?}");
        }
    }

    // The backup cannot be written.
    let backups = session.sandbox.path("data/site-backups");
    fs::remove_dir_all(&backups).unwrap();
    fs::write(&backups, "").unwrap();
    assert_has(&session.error("sb3_push_to_scratch", push.clone()).await, "was not changed");
    assert_eq!(*site.state().project(id), before);
    fs::remove_file(&backups).unwrap();

    // The JSON lands and its reply is lost: the push finds that out, and does not send it again.
    site.state().requests.clear();
    site.fail("PUT projects/", 1, Fault::LoseReply);
    session.json("sb3_push_to_scratch", push).await;
    assert_eq!(*site.state().project(id), after);
    assert_eq!(site.state().writes().iter().filter(|line| line.starts_with("PUT")).count(), 1);
}

#[tokio::test]
async fn a_new_project_is_made_once_whatever_fails() {
    let site = website();
    let session = log_in(&site).await;
    session.json("sb3_open_project", json!({"path": GAME})).await;
    let create = || json!({"create": true, "title": "Stars"});
    site.fail("POST assets/", 1, Fault::status(500));
    session.error("sb3_push_to_scratch", create()).await;
    assert_eq!(site.state().projects.len(), 0);

    site.fail("POST projects/", 1, Fault::LoseReply);
    assert_has(&session.error("sb3_push_to_scratch", create()).await, "check before trying again");
    assert_eq!(site.state().projects.len(), 1);

    site.fail("POST site/internalapi/project/thumbnail", 1, Fault::status(500));
    assert_has(session.json("sb3_push_to_scratch", create()).await["warnings"][0].as_str().unwrap(), "thumbnail");
    for _ in 0..3 {
        session.json("sb3_push_to_scratch", create()).await;
    }
    assert_has(&session.error("sb3_push_to_scratch", create()).await, "Wait a minute");
    assert_eq!(site.state().projects.len(), 5);
}

#[tokio::test]
async fn what_the_site_would_refuse_is_refused_before_the_question() {
    type Change = fn(&mut Project, &mut Value);
    let changes: [(Change, &str); 4] = [
        (|_, json| json["targets"][1]["rotationStyle"] = "sideways".into(), "rotationStyle"),
        (|_, json| json["targets"][0]["lists"]["big"] = json!(["big", ["x".repeat(5 << 20)]]), "Scratch takes 5242880"),
        (|_, json| json["targets"][0]["blocks"]["x"] = json!({"opcode": "fetch_get", "topLevel": true}), "uses: fetch"),
        (
            |game, json| {
                let file = game.add_asset("wav", vec![0; 10_000_001]).unwrap();
                json["targets"][0]["sounds"] = json!([{"name": "song", "assetId": file[..32], "dataFormat": "wav"}]);
            },
            "\"song\" in the sounds of \"Stage\" has 10000001 bytes",
        ),
    ];
    let site = website();
    let session = log_in(&site).await;
    for (change, reason) in changes {
        open_changed_game(&session, change).await;
        assert_has(&session.error("sb3_push_to_scratch", json!({"create": true, "title": "No"})).await, reason);
    }
    session.json("sb3_open_project", json!({"path": GAME})).await;
    for (arguments, reason) in [
        (json!({"create": true}), "needs a `title`"),
        (json!({"create": true, "title": "x".repeat(101)}), "101 characters"),
        (json!({"create": true, "title": "x", "projectId": 1}), "not both"),
        (json!({"projectId": "1/../2"}), "not a project id"),
    ] {
        assert_has(&session.error("sb3_push_to_scratch", arguments).await, reason);
    }
    assert_eq!((session.questions().len(), site.state().writes().len()), (0, 0));
}

#[tokio::test]
async fn an_asset_is_uploaded_under_its_true_hash() {
    let site = website();
    let session = log_in(&site).await;
    open_changed_game(&session, |game, json| {
        let costume = &mut json["targets"][1]["costumes"][0];
        let wrong = format!("cat.{}", costume["dataFormat"].as_str().unwrap());
        game.insert_asset(wrong.clone(), game.asset(costume["md5ext"].as_str().unwrap()).unwrap());
        (costume["assetId"], costume["md5ext"]) = ("cat".into(), wrong.into());
    })
    .await;
    session.json("sb3_push_to_scratch", json!({"create": true, "title": "Renamed"})).await;
    let id = *site.state().projects.keys().next().unwrap();
    assert_eq!(content(&site, id), Project::open(GAME.as_ref()).unwrap().to_json());
}

#[test]
fn the_site_check_only_reads_and_says_what_fails() {
    let site = website();
    let id = site.state().add_slide_show("pico", 3);
    let sandbox = crate::harness::Sandbox::new();
    assert_has(&sandbox.run(&["site-check"]).unwrap_err(), "no project to read");
    let check = || sandbox.command(&["site-check"]).env("GREENFLAG_SITE_ORIGIN", site.origin()).output().unwrap();
    let passed = check();
    assert!(passed.status.success());
    assert_has(&String::from_utf8_lossy(&passed.stdout), &format!("ok      project {id}: 3 assets, 0 missing"));
    site.fail("GET clouddata/logs", 1, Fault::status(500));
    let failed = check();
    assert!(!failed.status.success());
    assert_has(&String::from_utf8_lossy(&failed.stdout), "FAILED  cloud log");
    assert!(site.state().requests.iter().all(|it| it.method == "GET" && it.header("cookie").is_none()));
}
