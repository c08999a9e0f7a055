signatures:
  Accuracy: ['**keywords']
  AccuracyError: [result]
  Pair: [baseline, target]
  Spec: [shape='...', low=None, high=None, dtype=None, broadcast=False, gradient=True, without=()]
  Tolerance: ['*, rtol=None', '*, atol=None', '*, floors=None']
  Accuracy.behaviour: [cases, model=None, '*, goal=None', '*, margin=None', '*, settings=None', '*, check=None',
    '*, checks=None', '*, resamples=8', '*, remedies=None', '*, batch_size=None']
  Accuracy.compare: ['*args', '**kwargs']
  Accuracy.evaluate: [dataset, metrics='accuracy', '*, preprocess=None', '*, predict=None', '*, slices=()',
    '*, classes=None', '*, batch_size=32', '*, margin=None', '*, goal=None', '*, higher_is_better=None']
  Accuracy.finetune: [path, '*, version=None', '*, metric=None', '*, goal=None']
  Accuracy.generate: [prompts, '*, tokenizer=None', '*, decode=None', '*, max_new_tokens=20', '**settings']
  Accuracy.metric: [name, value, '*, margin=None', '*, goal=None', '*, higher_is_better=None', '*, slices=None']
  Accuracy.operator: [function, '*args', '**kwargs']
  Accuracy.train: [batches, '*, optimizer', '*, step=None', '*, loss=None', '*, steps=None']
  Accuracy.using: ['**keywords']
  Runtime._bypassing_compilers: [tell]
  Runtime._mixed_precision: [module]
  Runtime.assign: [weight, array]
  Runtime.children: [module]
  Runtime.compiling: [cast]
  Runtime.deterministically: []
  Runtime.device_of: [tensor]
  Runtime.devices: []
  Runtime.dtype_of: [tensor]
  Runtime.eagerly: []
  Runtime.environment: []
  Runtime.explain: [error]
  Runtime.find: [name]
  Runtime.in_float32: []
  Runtime.in_float64: []
  Runtime.in_mixed_precision: [dtype, device]
  Runtime.intercept_calls: [handler]
  Runtime.intercept_kernels: [handler]
  Runtime.is_tensor: [value]
  Runtime.layer_arguments: [kind, given, attributes]
  Runtime.like: [tensor, array]
  Runtime.mixed_precision: [module]
  Runtime.mode_call: [training]
  Runtime.on_its_own: [exchanges=None]
  Runtime.own_weights: [module]
  Runtime.place: [module]
  Runtime.plainly: []
  Runtime.registries: [module]
  Runtime.seeded: [seed]
  Runtime.shortcuts: [device]
  Runtime.swap: [tensor, content]
  Runtime.switches: []
  Runtime.synchronize: []
  Runtime.to_array: [tensor]
  Runtime.to_tensor: [array, dtype=None, device=None]
  Runtime.unqueued: []
  Runtime.versions: []
  Runtime.without_gradients: []
  Kernel: [name, arguments, run, spelling, is_view]
  Compiler: [name, compile]
  Switch: [name, word, kernels, value, is_on, source, 'off']
required_of_a_runtime: [_bypassing_compilers, _mixed_precision, assign, children, device_of, devices,
  dtype_of, explain, intercept_kernels, layer_arguments, mode_call, own_weights, place, plainly, registries,
  seeded, shortcuts, swap, switches, synchronize, to_array, to_tensor, versions, without_gradients]
options:
  flags: [--accuracy-baseline, --accuracy-catalogue, --accuracy-compact, --accuracy-each-operator, --accuracy-lang,
    --accuracy-mode, --accuracy-operators, --accuracy-out, --accuracy-record, --accuracy-recordings, --accuracy-target,
    --accuracy-yes]
  configuration: [accuracy_accept, accuracy_baseline, accuracy_compact, accuracy_dtype, accuracy_experiments,
    accuracy_ignore, accuracy_lang, accuracy_mapping, accuracy_memory_mb, accuracy_operators, accuracy_out,
    accuracy_rank_wait, accuracy_recordings, accuracy_target, accuracy_tolerance, accuracy_weights]
  pytest-accuracy compare: [--goal, --help, --higher-is-better, --ignore, --kind, --lang, --lower-is-better,
    --mapping, --margin, --out, --tolerance, -h, baseline, target]
  pytest-accuracy diagnose: [--fix, --goal, --help, --lang, --metric, --out, --version, --yes, -h, path]
  pytest-accuracy env: [--help, --json, -h]
  pytest-accuracy qualify: [--help, -h, runtime]
  pytest-accuracy report: [--help, --lang, --out, -h, reports]
fields: {report: format run shards tests fix files, report.run: id status started command folder git_commit
    git_dirty versions problems, report.run.status: complete interrupted unfinished, report.tests: nodeid
    verdict checks symptoms first_divergence root_causes next_actions problem skip_reason expected location
    command, report.tests.verdict: error fail pass skip, <compare>: verdict headline symptoms first_divergence
    root_causes accepted notes next_actions problem baseline target recording files layers compared total
    outputs tensors remaining_gap experiments_run experiment_budget, <compare>.verdict: error fail pass
    skip, <compare>.symptoms: kind evidence, <compare>.first_divergence: stage module target_module source
    step rank, <compare>.first_divergence.stage: backward decode forward input loss metric update weights,
  <compare>.root_causes: rank status confidence domain stage kind signature modules target_modules operator
    source sources excerpt summary values evidence checks experiments triage output_gap repro fix, <compare>.root_causes.status: refuted
    suspected validated, <compare>.root_causes.domain: api_parameters checkpoint config data device_placement
    dtype framework model, <compare>.root_causes.stage: backward decode forward input loss metric update
    weights, <compare>.root_causes.excerpt: file line first_line lines, <compare>.root_causes.values: name
    baseline target is_default, <compare>.root_causes.experiments: change before after limit, <compare>.root_causes.triage: step
    outcome detail, <compare>.root_causes.triage.step: arguments mint repro rewrite, <compare>.root_causes.triage.outcome: closed
    not_needed open untested, <compare>.root_causes.fix: hint edits, <compare>.root_causes.fix.edits: action
    file line sha256 span arguments parameters old new imports also_builds baseline_runs_file is_installed,
  <compare>.root_causes.fix.edits.action: replace_expression set_arguments set_eval_mode, <compare>.accepted: pattern
    modules error allowed, <compare>.problem: message side module traceback, <compare>.baseline: runtime
    model versions devices dtypes seed switches weights_hash inputs_hash, <compare>.recording: path action
    form changes needed_live, <compare>.recording.action: compared recorded replaced unchanged, <compare>.recording.form: compact
    full, <compare>.layers: module target_module status call parent type target_type paired_by shape own_error
    inherited_error limit cosine worst, <compare>.layers.status: accepted boundary fault ignored ok unpaired
    untrusted, <compare>.layers.worst: index baseline target, <compare>.outputs: name error limit within_limit
    bit_exact, <compare>.tensors: module slot shape heat_maps histogram equal not_finite worst, <compare>.tensors.heat_maps: axes
    cells, <train>: verdict headline symptoms first_divergence root_causes accepted notes next_actions
    problem baseline target recording files steps compared total rungs loss gradient_norm error_maps comparison
    experiments_run, <train>.verdict: error fail pass skip, <train>.rungs: name holds step where error
    limit, <train>.rungs.name: buffers dropout forward gradients loss parameters run state update, <train>.loss: baseline
    target, <train>.error_maps: rung parameters steps cells, <train>.error_maps.rung: buffers dropout
    forward gradients loss parameters run state update, <operator>: verdict headline symptoms first_divergence
    root_causes accepted notes next_actions problem baseline target recording files cells from_catalogue,
  <operator>.verdict: error fail pass skip, <operator>.cells: operator dtype status form calls cases gradient_cases
    error baseline_error target_error nearer reason gaps vanished, <operator>.cells.status: fail known_gap
    pass skip, <operator>.cells.nearer: baseline neither target, <operator>.cells.gaps: inputs part kind
    size status known_size example nearer fix, <operator>.cells.gaps.part: gradient output, <operator>.cells.gaps.kind: crashes
    dtype nan_inf raises shape values varies, <operator>.cells.gaps.status: grown known new, <operator>.cells.gaps.nearer: baseline
    neither target, <metric>: verdict headline symptoms first_divergence root_causes accepted notes next_actions
    problem baseline target recording files scores, <metric>.verdict: error fail pass skip, <metric>.scores: name
    outcome higher_is_better target baseline goal margin samples difference interval method p_value smallest_drop
    samples_needed worse better worse_samples better_samples groups, <metric>.scores.outcome: held improved
    missed_goal no_direction not_finite regressed too_few_samples, <metric>.scores.groups: by name samples
    baseline target worse better share p_value, <evaluate>: verdict headline symptoms first_divergence
    root_causes accepted notes next_actions problem baseline target recording files scores confusion flips
    comparison, <evaluate>.verdict: error fail pass skip, <evaluate>.confusion: classes baseline target,
  <evaluate>.flips: sample input label baseline target, <generate>: verdict headline symptoms first_divergence
    root_causes accepted notes next_actions problem baseline target recording files continuations settings
    cache_limit comparison, <generate>.verdict: error fail pass skip, <generate>.continuations: baseline_prompt
    target_prompt baseline target fork forced_errors baseline_cache_errors target_cache_errors, <generate>.continuations.baseline_prompt: ids
    text, <generate>.continuations.fork: step baseline target kind lead noise, <generate>.continuations.fork.kind: fault
    near_tie, <behaviour>: verdict headline symptoms first_divergence root_causes accepted notes next_actions
    problem baseline target recording files scores cases failures clusters refinement, <behaviour>.verdict: error
    fail pass skip, <behaviour>.failures: id prompt expected response reason tags baseline_response kind
    resamples right_resamples invented, <behaviour>.failures.kind: format_habit invented_tool knowledge_gap
    low_confidence undetermined, <behaviour>.clusters: pattern cases failed other_cases other_failed p_value,
  <behaviour>.refinement: trials held_out gain, <behaviour>.refinement.trials: remedy cases before after
    mended broken worse_tags, <finetune>: verdict headline symptoms first_divergence root_causes accepted
    notes next_actions problem baseline target recording files task version metric score goal findings
    causes advice remarks not_checked actions curves step_unit turning_point classes confusion suspect_rows
    lineage parting next_version, <finetune>.verdict: error fail pass skip, <finetune>.findings: kind
    title evidence, <finetune>.findings.title: en zh_tw, <finetune>.advice: remedy cause title steps difficulty
    gain gain_metric gain_basis change, <finetune>.advice.difficulty: high low medium, <finetune>.curves: name
    side steps values, <finetune>.classes: label f1 train_rows weak, <finetune>.confusion: labels counts,
  <finetune>.suspect_rows: file line text label likely, <finetune>.lineage: version score changes, <finetune>.parting: shape
    curve step, <finetune>.parting.shape: drifting first_step sudden, <finetune>.next_version: version
    summary written, report.fix: status summary cause signature tests expected_effect files diff reason
    verification next_steps, report.fix.status: applied by_hand declined proposed refused rolled_back,
  report.fix.verification: outcome summary bit_exact is_cause_left ladder not_run tests_run regressions
    remaining_gap next_cause, report.fix.verification.outcome: reduced-gap unresolved zero-gap, report.fix.verification.ladder: rung
    before after, report.fix.verification.ladder.rung: evaluation first_loss gradients module operator
    output short_run update, report.fix.verification.ladder.before: error limit within_limit, report.fix.verification.not_run: evaluation
    first_loss gradients module operator output short_run update}
