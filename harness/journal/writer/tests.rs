use super::*;
use crate::job::{Check, Job, Observation, ValueCheck};
use crate::oracle::{examine, snapshot::Stored};

#[test]
fn only_a_test_that_started_and_did_not_end_was_running() {
    let scratch = tempfile::tempdir().unwrap();
    let begin = || Journal::begin(Folder::claim(scratch.path()).unwrap(), Manifest::default(), Vec::new()).unwrap();
    let mut journal = begin();
    for (test, alone) in [("missing@t", false), ("skipped@t", true), ("alone@t", true), ("running@t", false)] {
        journal.start(test, alone, false).unwrap();
    }
    journal.add(Record::not_run(&"missing@t".into(), Verdict::Missing, "no memory").into()).unwrap();
    journal.add(Record::not_run(&"skipped@t".into(), Verdict::Skipped, "listed").into()).unwrap();
    journal.started.write_all(b"torn@llvm-2").unwrap();
    let running = BTreeMap::from([("alone@t".to_owned(), true), ("running@t".to_owned(), false)]);
    assert_eq!(journal.folder.started(), running);
    drop(journal);
    assert_eq!(begin().folder.started(), running);
}

#[test]
fn arrays_stop_at_their_limit_and_known_failures_stop_first() {
    let scratch = tempfile::tempdir().unwrap();
    let mut journal = Journal::begin(Folder::claim(scratch.path()).unwrap(), Manifest::default(), vec![]).unwrap();
    journal.array_bytes = MAX_ARRAY_BYTES - 400;
    let checks = vec![Check::Values(ValueCheck { expected: vec![1; 4], ..ValueCheck::default() })];
    let seen = Observation { readbacks: vec![vec![0; 4].into()], ..Observation::default() };
    let arrays = examine(&Job { checks, ..Job::default() }, &seen, true, Stored::NotWanted).arrays;
    for (verdict, is_saved) in [(Verdict::Known, false), (Verdict::Regressed, true), (Verdict::Regressed, false)] {
        let record = Record::not_run(&"a@t".into(), verdict, "");
        journal.add(Finished { record, files: Vec::new(), arrays: arrays.clone() }).unwrap();
        let evidence = &journal.records().last().unwrap().evidence;
        assert_eq!((evidence.files.len() == 2, evidence.detail.is_empty()), (is_saved, is_saved));
    }
}

#[test]
fn a_file_stem_is_one_short_name_of_its_own() {
    assert!(file_stem("../../etc/x@t").starts_with("_.._etc_x@t."));
    assert!(file_stem(&"é/".repeat(500)).len() < 200);
    assert_ne!(file_stem("a/b@t"), file_stem("a_b@t"));
}
