"""In the process that writes the reports: from pytest's test reports to the output folder."""
