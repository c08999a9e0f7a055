nothing_ran: 本次執行在檢查任何內容之前就結束了，原因見它的輸出。上一次的結果（如有）在 previous/ 中。
introduction: |
  # {target}與{baseline}的差異

  `pytest --accuracy-catalogue` 會把本頁寫到 `out/operators/differences.md`。它用{cases:,}組生成的輸入執行了{operators}個運算子和層，{target}執行在{device}上。按寫法和資料型別統計，{agree}項一致，{differ}項不同，{skipped}項沒有運算核心。

  對於數值差異，「大小」是最大相對誤差，否則是不同元素的比例。每個修正都實際執行過，並在出現差異的輸入上消除了差距。短橫線表示嘗試過的方法都無效：`mint` 寫法、已知的改寫、更高精度、連續的輸入、恢復 NaN。

  `pytest --accuracy-catalogue` 會把本頁寫到 `out/operators/differences.md`。它用{cases:,}組生成的輸入執行了{operators}個運算子和層，{target}執行在{device}上。按寫法和資料型別統計，{agree}項一致，{differ}項不同，{skipped}項沒有運算核心。

  對於數值差異，「大小」是最大相對誤差，否則是不同元素的比例。每個修正都實際執行過，並在出現差異的輸入上消除了差距。短橫線表示嘗試過的方法都無效：`mint` 寫法、已知的改寫、更高精度、連續的輸入、恢復 NaN。
tally: "{agree}項一致，{known}項有已知差異，{differ}項不同，{skipped}項略過"
arguments_title: 參數與預設值
arguments_text: 移植時最先想到的寫法，含義其實不同。
plain_title: 普通輸入上的結果
plain_text: 這些運算子在標準常態分佈的 float32 或整數輸入上就有差異。
edges_title: float32 下的邊界情況
edges_text: 普通輸入上一致，但在極端數值、不可微點、相等的值或不同的記憶體配置上不一致。
special_title: NaN 和 Inf
special_text: 這些運算子只在輸入為 NaN 或無窮大時有差異。
dtypes_title: 其他資料型別
dtypes_text: 這些差異在 float32 下不會出現。
differs_in: 差異所在
empty_text: 對於以下運算子，請在呼叫之前判斷張量是否為空。
empty_title: 空張量
missing_text: 以下運算子無法比對。請改用其他寫法、資料型別或裝置。
missing_title: 缺少的運算核心
against: ，對比{code}
gap_on_inputs: "{inputs}類輸入上的{parts}；{dtypes}"
every_dtype: 所有資料型別
form_in: "{form}寫法（{dtypes}）"
form_gradient: "{form}寫法在某些資料型別下的梯度"
cannot_write: 無法把報告寫入{out}：{reason}。不要把那裡已有的報告當作本次執行的結果。請釋放空間，或選擇可寫的資料夾。
shard_problem: 分片{number}：{problem}
not_a_report: "{path}不是 pytest-accuracy 的報告。請提供某次執行寫出的 report.json。"
other_format: "{path}為格式{found}，而目前版本讀取的是格式{format}。請升級 pytest-accuracy。"
damaged: "{path}已損壞：{error}。請重新執行它的測試。"
cannot_update: 無法更新{out}中的報告：{error}
