//! Programs are built from a temporary folder and run on the VM.

mod decompiling;
mod errors;
mod files;
mod language;

use std::fs;

use greenflag_gobo::{Build, BuildError};
use greenflag_sb3::Project;
use greenflag_vm::{EventKind, Options, Program, Vm};
use tempfile::TempDir;

const SVG: &str = r#"<svg xmlns="http://www.w3.org/2000/svg" width="2" height="2"/>"#;
const COSTUME: &str = "costumes \"blank.svg\";\n";

struct Folder(TempDir);

impl Folder {
    /// A stage, and a sprite `main` with this source after its costume.
    fn with(source: &str) -> Folder {
        let folder = Folder(TempDir::new().unwrap());
        folder.write("blank.svg", SVG).write("stage.gs", COSTUME).write("main.gs", format!("{COSTUME}{source}"));
        folder
    }

    fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Folder {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.0.path().join(path)).unwrap()
    }

    fn try_build(&self) -> Result<Build, BuildError> {
        greenflag_gobo::build(self.0.path(), &|version| Err(format!("asked for {version}")))
    }

    #[track_caller]
    fn build(&self) -> Project {
        self.try_build().unwrap_or_else(|error| panic!("{error}")).project
    }

    /// What the project says, once it has been found fit for Scratch.
    #[track_caller]
    fn says(&self) -> Vec<String> {
        let project = self.build();
        assert_eq!(greenflag_sb3::validate(&project), []);
        says(&project)
    }

    #[track_caller]
    fn error(&self) -> BuildError {
        self.try_build().err().expect("the build fails")
    }
}

fn says(project: &Project) -> Vec<String> {
    let mut vm = Vm::new(Program::new(project, Options::default()));
    vm.log_repeated_speech(true);
    vm.green_flag();
    (0..10).for_each(|_| _ = vm.step());
    let text = |kind| if let EventKind::Bubble { text, .. } = kind { Some(text) } else { None };
    vm.take_events().0.into_iter().filter_map(|event| text(event.kind)).filter(|text| !text.is_empty()).collect()
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part:?} in:\n{text}");
}

fn on_big_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(greenflag_sb3::STACK_SIZE).spawn(test).unwrap().join().unwrap();
}
