interrupted: 已中斷。
bad_column: --column {entry}必須是 NAME=ROLE 的形式，例如 y=label。
no_such_path: "{path}不存在。請檢查路徑。"
same_path: 兩端都是{baseline}，沒有可比對的內容。請給出兩個不同的路徑。
against: "{baseline}對比{target}"
unknown_kind: 無法判斷{path}的內容。請提供以下同一種類的兩個檔案：{kinds}。
two_kinds: "{baseline}像是{before}類的檔案，而{target}像是{after}類。請提供同類的兩個檔案，或用 --kind 指明種類。"
bad_mapping: --mapping {entry}必須是 BASELINE=TARGET 的形式，例如 blocks.*=body.*。
bad_tolerance: --tolerance {text}必須是 auto、exact，或 1e-3,1e-5 這樣的形式。
only_for_metrics: 容許降幅、目標值和方向只適用於指標，而這些檔案屬於{kind}類。請去掉該選項，或加上 --kind metrics。
not_for_this_kind: "{flag}不適用於{kind}類的檔案。請去掉它，或指定 --kind。"
bad_number: "{flag} {entry}必須是 0.01 或 accuracy=0.01 這樣的形式。"
yes_without_fix: --yes 用於回答 --fix 提出的問題。請同時給出兩者，或都不給。
nothing_written: "\n沒有寫入任何內容。{reason}"
expected_gain: "\n{summary}\n預期效果：{basis}"
ask_to_write: "要寫入 versions/{version}嗎？[y/N] "
add_yes: 沒有寫入任何內容。若要不經詢問直接寫入，請加上 --yes。
script_must_read: 請確認訓練腳本會讀取這些設定：{change}。
version_written: 已寫入{home}；{old}保持不變。該原因只是推測，須重新訓練才能驗證：請訓練{new}，再用 --version {new}診斷。
qualified: "\n{runtime}已通過驗收，環境如下："
not_qualified: "\n{runtime}未通過驗收，環境如下："
nothing_compared: 這些報告中都沒有進行任何比對。
