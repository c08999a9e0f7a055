Recordings: 录制的标杆
Recording: 录制数据
Use: 用途
Changed since: 录制后的变动
Needed a live baseline: 需要可运行的标杆
compared with: 用于比对
recorded: 已录制
unchanged: 未变动
replaced: 已替换
