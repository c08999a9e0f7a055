# Cases in the format of cases.yaml, on a fourth architecture.
- {id: speech-right, model: speech}
- id: speech-right-padded-inside-then-cut
  model: speech
  edits:
    'KERNEL, 1, "valid", 0, 2': 'KERNEL, 1, "pad", 8, 2'
    "        x = ops.pad(x, (2 * (KERNEL - 1), 0))\n": ""
    "self.dw(x)": "self.dw(x)[..., :-8]"

- id: standard-deviation-over-n
  model: speech
  edits: {", ddof=1": ""}
  expect: [{module: "", domain: [api_parameters], says: [ddof]}]
  fixable: true
- id: gate-and-value-swapped
  model: speech
  edits: {"value, gate = ": "gate, value = "}
  expect: [{module: "blocks.*.convolution", domain: [model], says: [gate]}]
- id: causal-padding-on-the-right
  model: speech
  edits: {"(2 * (KERNEL - 1), 0)": "(0, 2 * (KERNEL - 1))"}
  expect: [{module: "blocks.*.convolution", domain: [model, api_parameters], says: ["pad|shift"]}]
- id: lstm-gates-in-another-order
  model: speech
  edits:
    "        parameter.set_data(": "        if name.startswith(\"rnn\"):\n            value = np.concatenate([np.split(value, 4)[gate] for gate in (0, 2, 1, 3)])\n        parameter.set_data("
  expect: [{module: lstm, domain: [checkpoint], says: ["order|permut"], line: false}]
- id: pooling-counts-the-padding
  model: speech
  edits: {"(x * keep[..., None]).sum(1) / keep.sum(1, keepdims=True)": "x.mean(1)"}
  expect: [{module: "", domain: [model], says: [mean]}]
- id: half-step-residual-taken-whole
  model: speech
  edits: {"x + 0.5 * self.fc2": "x + self.fc2"}
  expect: [{module: "blocks.?", domain: [model], says: ["scale|factor|times|0\\.5"]}]
- id: residual-taken-after-the-norm
  model: speech
  edits: {"x = x + self.mha": "x = normed + self.mha"}
  expect: [{module: "blocks.?", domain: [model], says: [normed]}]
- id: pool-stride-default-changes-the-shape
  model: speech
  edits: {"nn.MaxPool1d(2, stride=2)": "nn.MaxPool1d(2)"}
  expect: [{module: subsample.1, domain: [api_parameters], says: [stride]}]
  fixable: true
- id: final-norm-never-called
  model: speech
  edits: {"return self.ln3(x)": "return x"}
  expect: [{module: "blocks.*", domain: [model], says: [norm]}]
- id: key-and-value-split-the-other-way
  model: speech
  edits: {'("wq", "wk", "wv")': '("wq", "wv", "wk")'}
  expect: [{module: "blocks.*.attention", domain: [checkpoint], says: ["order|swap|split"], line: false}]
- id: mask-one-frame-too-long
  model: speech
  edits: {"x.shape[1]) < lengths": "x.shape[1]) <= lengths"}
  expect: [{module: "*", domain: [model], says: ["<"]}]
- id: sinusoids-joined-not-interleaved
  model: speech
  edits: {"np.stack((np.sin": "np.concatenate((np.sin"}
  expect: [{module: "", domain: [config, model], says: ["order|permut"], line: false}]
- id: logarithm-in-base-ten
  model: speech
  edits: {"ops.log(": "ops.log10("}
  expect: [{module: "", domain: [data, model], says: [log]}]
- id: group-norm-with-one-group
  model: speech
  edits: {"nn.GroupNorm(4,": "nn.GroupNorm(1,"}
  expect: [{module: "*.convolution.norm", domain: [api_parameters], says: [groups]}]
- id: layers-run-in-reverse
  model: speech
  edits: {"for layer in self.layers:": "for layer in list(self.layers)[::-1]:"}
  expect: [{module: "", domain: [model], says: [order], line: false}]
