could_not_run: 檢查無法執行，原因是{bug}
own_weights_unused: 在{setting}下，沒有使用目標自己的權重。
not_enough: 以下修改能消除此處的差距，但未被證實為修正：{change}。{objection}
whole_run_not_made: 無法帶著該修改重新執行整個檢查。
look_near_edit: 該修改只是對一組輸入掩蓋了問題。請檢查傳到這一行的值。
cannot_import: 無法在此匯入：{missing}。
needs_live_baseline: 該檢查需要可執行的基準，因為只有 compare、convert、train、generate、evaluate 和 metric 可以錄製。請在能建構基準的環境中執行。
no_model: 沒有模型。請在 marker 中給出 baseline= 和 target=，或定義 fixture baseline_model 和 target_model。
no_such_fixture: "{side}={given!r}不是任何 fixture 的名稱。請定義它，或給出工廠函式或 'package.module:name'。"
while_built: 在建構時
not_a_factory: "{side}={given!r}既不是工廠函式，也不是 fixture 的名稱。"
factory_returned_none: "{side:label}的工廠函式回傳了 None。它必須回傳模型。"
other_framework: "{side:label}是{framework}模型，但指定的是{asked}。請更正執行框架或模型。"
same_object: 基準和目標是同一個物件，不可能有差異。請為兩端各建構一個模型。
frozen: 目標的{modules}已被 TorchScript 凍結，因此 weights={setting!r}無法向其中載入權重。請在凍結之前載入權重，並保持 weights='check'。
one_model: 只有一個模型，沒有可比對的對象。請提供另一端，或加上 --accuracy-target=RUNTIME 執行，或先用 --accuracy-record 錄製。
records: "{path}錄製的是{check}"
two_kinds: "{first}，而{path}錄製的是{check}。請提供同一種檢查的兩份錄製檔。"
unknown_recorded_check: "{before}錄製的是檢查{kind!r}。請升級 pytest-accuracy。"
recording_lacks: "{target}缺少{baseline}中的{lacking}。請在兩端錄製相同的測試。"
holds_none: "{side:label}中沒有{noun:label}。請檢查它的路徑。"
target_lacks_run: 目標沒有{noun:label}{name}，只有{names}。請提供包含相同執行的資料夾，或兩端各指定一份。
some_differ: "{total}份{noun:label}中有{failed}份不一致。"
differs_too: "{name}也不一致：{headline}。"
no_step_or_rank: （沒有 step 或 rank）
