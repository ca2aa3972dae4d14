//! What attributes, variables and defaults resolve to.

use super::check;
use crate::language::Mode;
use crate::plan::{DmlStatement, Job, Load, Marks, Work};

const READ: &str = "SELECT * FROM OPERATOR ($FILE_READER(s) ATTR (FileName = 'f'))";

#[track_caller]
fn job(body: &str, variables: &str) -> Job {
    let text = format!("DEFINE JOB j (DEFINE SCHEMA s (k VARCHAR(9)); {body});");
    let checked = check(&text, variables, Mode::Run);
    assert_eq!(checked.diagnostics, []);
    checked.job
}

fn loads(job: &Job) -> Vec<&Load> {
    let receivers = job.steps.iter().flat_map(|step| match &step.work {
        Work::Transfer(flow) => flow.receivers.as_slice(),
        _ => &[],
    });
    receivers.filter_map(|receiver| receiver.load()).collect()
}

/// The helper tables of each load, given the operators of one step each.
#[track_caller]
fn helper_tables(operators: &[&str]) -> Vec<String> {
    let steps = operators.iter().zip(1..).map(|(operator, number)| {
        format!("STEP s{number} (APPLY 'INS t (:k)' TO OPERATOR ({operator}) {READ};);")
    });
    let job = job(&String::from_iter(steps), "TargetTable = 't'");
    let names = |load: &Load| Vec::from_iter(load.helper_tables().map(|it| it.1.name.to_string()));
    loads(&job).into_iter().map(|load| names(load).join(" ")).collect()
}

#[test]
fn a_default_name_is_not_used_twice_in_a_job() {
    assert_eq!(
        helper_tables(&["$LOAD", "$UPDATE", "$STREAM, $STREAM", "$INSERTER"]),
        ["t_ET t_UV t_RL", "t_ET_2 t_UV_2 t_WT t_RL_2", "j_ET j_RL", "j_ET_2 j_RL_2", ""]
    );
}

#[test]
fn the_step_that_finishes_a_paused_load_gets_its_names() {
    let names = helper_tables(&["$LOAD ATTR (PauseAcq = 'Y')", "$LOAD", "$LOAD"]);
    assert_eq!(names, ["t_ET t_UV t_RL", "t_ET t_UV t_RL", "t_ET_2 t_UV_2 t_RL_2"]);
}

#[test]
fn written_names_pair_with_targets_and_go_to_the_working_database() {
    let update = "$UPDATE ATTR (WorkingDatabase = 'w', TargetTable = ['t', 'd.u'],
                                ErrorTable = 'e', ErrorTable2 = [, 'x.v'])";
    assert_eq!(helper_tables(&[update]), ["w.e w.t_UV w.t_WT d.u_ET x.v d.u_WT w.t_RL"]);
}

#[test]
fn a_database_that_only_target_table_names_is_the_default() {
    let load = "$LOAD ATTR (TargetTable = 'd.t', LogTable = 'log')";
    assert_eq!(helper_tables(&[load]), ["d.t_ET d.t_UV d.log"]);
    let job = job(&format!("APPLY $INSERT 't' TO OPERATOR ({load}) {READ};"), "");
    let request = loads(&job)[0].statements().next();
    assert!(
        matches!(request, Some(DmlStatement::Insert(table)) if table.name.to_string() == "d.t")
    );
}

#[test]
fn a_long_name_is_cut_before_its_suffix() {
    let load = format!("$LOAD ATTR (TargetTable = 'd.{}')", "n".repeat(128));
    assert!(helper_tables(&[&load])[0].starts_with(&format!("d.{}_ET ", "n".repeat(123))));
}

#[test]
fn a_template_takes_the_nearest_value() {
    let target = |sets: &str, attributes: &str, variables: &str| {
        let body = format!("{sets} APPLY $INSERT TO OPERATOR ($LOAD {attributes}) {READ};");
        loads(&job(&body, variables))[0].targets[0].table.name.to_string()
    };
    let all = "TargetTable = 'bare', TargetTargetTable = 'shared', loadtargettable = 'own'";
    assert_eq!(target("", "ATTR (TargetTable = 'override')", all), "override");
    assert_eq!(target("", "", all), "own");
    assert_eq!(target("", "", "TargetTable = 'bare', TargetTargetTable = 'shared'"), "shared");
    assert_eq!(target("SET TargetTable = 'set';", "", "TargetTable = given"), "given");
    assert_eq!(target("SET TargetTable = @Db || '.t';", "", "Db = 'd'"), "d.t");
}

#[test]
fn a_set_in_a_step_holds_for_that_step_alone() {
    let apply = format!("APPLY $INSERT TO OPERATOR ($LOAD) {READ};");
    let body = format!(
        "SET TargetTable = 'a'; STEP s1 (SET TargetTable = 'b'; {apply}); STEP s2 ({apply});
         SET TargetTable = 'c'; STEP s3 ({apply});"
    );
    let job = job(&body, "");
    let targets = loads(&job).into_iter().map(|load| load.targets[0].table.name.to_string());
    assert_eq!(Vec::from_iter(targets), ["b", "a", "c"]);
}

#[test]
fn a_later_option_overrides_an_earlier_one_for_the_kinds_that_it_names() {
    let body = format!(
        "APPLY 'DEL t' IGNORE MISSING ROWS MARK MISSING DELETE ROWS IGNORE EXTRA UPDATE ROWS,
               ('UPD t SET k = 1', 'INS t (:k)') INSERT FOR MISSING UPDATE ROWS
         TO OPERATOR ($STREAM) {READ};"
    );
    let job = job(&body, "");
    let marks = Vec::from_iter(loads(&job)[0].groups.iter().map(|group| group.marks));
    let upsert = Marks { missing_update: false, ..Marks::new(false) };
    assert_eq!(marks, [Marks { extra_update: false, ..upsert }, upsert]);
}

#[test]
fn the_text_for_a_restart_leaves_out_the_logon_and_the_error_limit() {
    let body = format!("APPLY $INSERT TO OPERATOR ($LOAD) {READ};");
    let text = |variables| job(&body, variables).steps.remove(0).text;
    let plain = text("TargetTable = 't'");
    assert_eq!(plain, text("TargetTable = 't', LoadUserPassword = 'p', LoadErrorLimit = 9"));
    assert_ne!(plain, text("TargetTable = 'u'"));
}
