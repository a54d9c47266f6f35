//! What the tests of the binary cannot reach. The rest is in the root package's `tests/it/site`.

use std::{thread, time::Duration};

use greenflag_site::{Error, Id, Login, Logins, Site};
use greenflag_stand_in::{Fault, StandIn, State};

fn login(name: &str) -> Login {
    Login::from_session_id(&State::default().add_user(name).session_id()).unwrap()
}

#[tokio::test]
async fn a_silent_site_is_given_up_on_without_naming_the_url() {
    let stand_in = StandIn::start();
    let id = Id(stand_in.state().add_slide_show("gobo", 1));
    let connect = || Site::new(Some(stand_in.origin().into()));
    let info = connect().project(id, None).await.unwrap();
    stand_in.fail("GET projects/", 1, Fault::Hang);
    let error = connect().with_patience(Duration::from_millis(300)).stored(&info).await.err().unwrap();
    assert!(matches!(error, Error::Interrupted(_) | Error::Unreachable(_)), "{error}");
    assert!(!error.to_string().contains("token"));
}

#[test]
fn stores_that_share_a_file_lose_none_of_each_others_logins() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("sessions.json");
    let stores = Vec::from_iter((0..12).map(|_| Logins::load(path.clone()).0));
    thread::scope(|scope| {
        for (index, mut store) in stores.into_iter().enumerate() {
            scope.spawn(move || {
                let name = store.hold(login(&format!("user{index}"))).login.username.clone();
                store.remember(&name).unwrap();
            });
        }
    });
    assert_eq!(Logins::load(path).0.all().len(), 12);
}

#[test]
fn the_default_store_has_no_file() {
    let mut store = Logins::default();
    let name = store.hold(login("gobo")).login.username.clone();
    assert!(store.remember(&name).is_err() && store.active().is_some());
}
