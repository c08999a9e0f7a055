two_baselines: --accuracy-baseline-python 和{other}都指定了标杆的来源。请只给出其中一个。
under_launcher: --accuracy-baseline-python 不能在 torchrun 或 msrun 下使用。请用标杆的解释器启动 pytest --accuracy-record，再在这里使用 --accuracy-baseline=recorded。
no_interpreter: 标杆的解释器{python}不是文件。请为 --accuracy-baseline-python 或 accuracy_baseline_python 给出 Python 解释器的路径，例如 .venv-old/bin/python。
not_python: 标杆的解释器{python}无法运行 Python（{reason}）。请给出 Python 解释器的路径，例如 .venv-old/bin/python。
lacks_plugin: 标杆的解释器{python}中没有 pytest-accuracy（{reason}）。请用 `{python} -m pip install pytest-accuracy` 安装。
other_release: 标杆的解释器{python}中的 pytest-accuracy 与当前版本不兼容（{reason}）。请在两个解释器中安装相同的版本。
no_answer: "{seconds}秒内没有响应"
no_output: 没有任何输出
running: 正在用{python}运行标杆
died: 标杆的解释器{python}在录制该检查之前就终止了，退出码为{status}。以下是它最后的输出。若要调试，请用该解释器加上 --accuracy-record 运行该测试。
check_not_reached: 在标杆的解释器{python}中，测试没有录制该检查就结束了。请让测试在两个解释器中执行相同的检查。
failed_there: 测试在标杆的解释器{python}中失败。{reason}
skipped_there: 标杆的解释器{python}跳过了该测试（{reason}），因此没有可比对的标杆。请让测试在两个解释器中都能运行。
not_imported: 标杆的解释器{python}无法导入该测试（{reason}）。两个解释器都会导入测试文件及其 conftest.py。只有一侧能导入的模型，请用字符串指定，例如 target="port:build"，或在它的工厂函数内部导入。
no_such_test: 标杆的解释器{python}找不到同名的测试。请让测试参数的 id 在两个解释器中保持相同。
target_is_elsewhere: 目标在另一个解释器中运行。
other_test_there: 测试在两个解释器中不同：{reason}。两者都会执行测试函数，因此请为随机输入固定种子，并检查生成输入的分词器或 processor。
baseline_ran_under: 标杆是用{python}运行的。
changed_from_baseline: 相对标杆的变动：{change}
same_versions: 标杆的解释器{python}中的版本与当前解释器相同（{all}），因此这次通过未必能说明升级没有问题。请检查路径，并确认 PYTHONPATH 没有让两者使用相同的软件包。
recorded_before: 这些录制数据来自尚不录制{check}的版本，因此它需要可运行的标杆。若要比对，请在能运行标杆的环境中运行 pytest --accuracy-record。
part_of_another: 其中的{name}部分来自另一次运行
other_prompt_ids: 提示词的 token id 不同。
other_text: 提示词{number}的生成文本原为{old!r}，现为{new!r}。
same_text: 两份录制数据的 token 相同。
loop_not_recorded: 跟踪标杆的解码循环，以找出目标在哪一行选择了另一个 token。
steps_not_recorded: 把使用缓存的某一步与标杆逐层比对。
more_batches: 它有{recorded}个批次，而数据集现在给出的更多
fewer_batches: 它有{recorded}个批次，而数据集现在给出{given}个
other_batch: 数据集第{number}个批次的数据或标签不同，或数据集被打乱了
only_best_scores: 它只保存了每个预测最高的{best}个得分，而现在有指标需要更多
worst_samples_not_recorded: 在最差的样本上逐层比对。实际比对的是数据集最前面的几个样本，只有它们被录制。
inputs_not_recorded: 比对分数下降的批次中模型的输入。只有最前面几个批次的输入被录制。
stage_not_recorded: 运行标杆的{stage}，以便在目标中查找不同的那一行。
predict_may_differ: 在录制的样本上各层一致，且目标有自己的 predict 函数。
first_samples_agree: 在数据集最前面的几个样本（即被录制的样本）上，各层一致。
