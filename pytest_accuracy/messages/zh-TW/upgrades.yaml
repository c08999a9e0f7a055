two_baselines: --accuracy-baseline-python 和{other}都指定了基準的來源。請只給出其中一個。
under_launcher: --accuracy-baseline-python 不能在 torchrun 或 msrun 下使用。請用基準的直譯器啟動 pytest --accuracy-record，再在這裡使用 --accuracy-baseline=recorded。
no_interpreter: 基準的直譯器{python}不是檔案。請為 --accuracy-baseline-python 或 accuracy_baseline_python 給出 Python 直譯器的路徑，例如 .venv-old/bin/python。
not_python: 基準的直譯器{python}無法執行 Python（{reason}）。請給出 Python 直譯器的路徑，例如 .venv-old/bin/python。
lacks_plugin: 基準的直譯器{python}中沒有 pytest-accuracy（{reason}）。請用 `{python} -m pip install pytest-accuracy` 安裝。
other_release: 基準的直譯器{python}中的 pytest-accuracy 與目前版本不相容（{reason}）。請在兩個直譯器中安裝相同的版本。
no_answer: "{seconds}秒內沒有回應"
no_output: 沒有任何輸出
running: 正在用{python}執行基準
died: 基準的直譯器{python}在錄製該檢查之前就終止了，結束代碼為{status}。以下是它最後的輸出。若要除錯，請用該直譯器加上 --accuracy-record 執行該測試。
check_not_reached: 在基準的直譯器{python}中，測試沒有錄製該檢查就結束了。請讓測試在兩個直譯器中執行相同的檢查。
failed_there: 測試在基準的直譯器{python}中失敗。{reason}
skipped_there: 基準的直譯器{python}略過了該測試（{reason}），因此沒有可比對的基準。請讓測試在兩個直譯器中都能執行。
not_imported: 基準的直譯器{python}無法匯入該測試（{reason}）。兩個直譯器都會匯入測試檔案及其 conftest.py。只有一端能匯入的模型，請用字串指定，例如 target="port:build"，或在它的工廠函式內部匯入。
no_such_test: 基準的直譯器{python}找不到同名的測試。請讓測試參數的 id 在兩個直譯器中保持相同。
target_is_elsewhere: 目標在另一個直譯器中執行。
other_test_there: 測試在兩個直譯器中不同：{reason}。兩者都會執行測試函式，因此請為隨機輸入固定種子，並檢查生成輸入的分詞器或 processor。
baseline_ran_under: 基準是用{python}執行的。
changed_from_baseline: 相對基準的變動：{change}
same_versions: 基準的直譯器{python}中的版本與目前直譯器相同（{all}），因此這次通過未必能說明升級沒有問題。請檢查路徑，並確認 PYTHONPATH 沒有讓兩者使用相同的套件。
recorded_before: 這些錄製檔來自尚不錄製{check}的版本，因此它需要可執行的基準。若要比對，請在能執行基準的環境中執行 pytest --accuracy-record。
part_of_another: 其中的{name}部分來自另一次執行
other_prompt_ids: 提示詞的 token id 不同。
other_text: 提示詞{number}的生成文字原為{old!r}，現為{new!r}。
same_text: 兩份錄製檔的 token 相同。
loop_not_recorded: 追蹤基準的解碼迴圈，以找出目標在哪一行選擇了另一個 token。
steps_not_recorded: 把使用快取的某一步與基準逐層比對。
more_batches: 它有{recorded}個批次，而資料集現在給出的更多
fewer_batches: 它有{recorded}個批次，而資料集現在給出{given}個
other_batch: 資料集第{number}個批次的資料或標籤不同，或資料集被打亂了
only_best_scores: 它只儲存了每個預測最高的{best}個得分，而現在有指標需要更多
worst_samples_not_recorded: 在最差的樣本上逐層比對。實際比對的是資料集最前面的幾個樣本，只有它們被錄製。
inputs_not_recorded: 比對分數下降的批次中模型的輸入。只有最前面幾個批次的輸入被錄製。
stage_not_recorded: 執行基準的{stage}，以便在目標中尋找不同的那一行。
predict_may_differ: 在錄製的樣本上各層一致，且目標有自己的 predict 函式。
first_samples_agree: 在資料集最前面的幾個樣本（即被錄製的樣本）上，各層一致。
