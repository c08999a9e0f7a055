pytest_plugins = ["pytester", "pytest_accuracy.plugin"]
