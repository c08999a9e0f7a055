# More training cases, in the form of cases.yaml.

# ---- Right ports
- id: right-accumulation-in-micro-batches
  model: decoder
  test: training
  baseline: &padded_rows
    "return (inputs(seed) for seed in range(5))": 'return ({**inputs(seed), "lengths": np.array([[20], [6]])} for seed in range(5))'
    '    loss = F.cross_entropy(logits.reshape(-1, VOCAB), batch["ids"][:, 1:].reshape(-1))': |2-
          labels = batch["ids"][:, 1:].masked_fill(torch.arange(23) >= batch["lengths"], -100)
          loss = F.cross_entropy(logits.reshape(-1, VOCAB), labels.reshape(-1))
  edits:
    "def loss_of():": "def loss_of(row):"
    'model(batch["ids"])': 'model(batch["ids"][row])'
    'batch["ids"][:, 1:].astype(ms.int32)': 'batch["ids"][row, 1:].astype(ms.int32).masked_fill(ops.arange(23) >= batch["lengths"][row], -100)'
    "labels.reshape(-1))": 'labels.reshape(-1), reduction="sum") / float(batch["lengths"].sum())'
    "    loss, grads = ms.value_and_grad(loss_of, None, optimizer.parameters)()": &two_rows |2-
          parts = [ms.value_and_grad(loss_of, None, optimizer.parameters)(slice(row, row + 1)) for row in (0, 1)]
          loss, grads = parts[0][0] + parts[1][0], tuple(a + b for a, b in zip(parts[0][1], parts[1][1]))
- id: right-dropout-in-training
  model: encoder
  test: training
  baseline: &training_mode {"    optimizer.zero_grad()": "    model.train()\n    optimizer.zero_grad()"}
  edits: {"    def loss_of():": "    model.set_train(True)\n\n    def loss_of():"}
- id: right-schedule
  model: decoder
  test: training
  baseline: &step_schedule
    "return torch.optim.AdamW(model.parameters(), lr=1e-3)": "made = torch.optim.AdamW(model.parameters(), lr=1e-3)\n    made.schedule = torch.optim.lr_scheduler.StepLR(made, step_size=3, gamma=0.5)\n    return made"
    "    optimizer.step()": "    optimizer.step()\n    optimizer.schedule.step()"
  edits:
    "return optim.AdamW(model.trainable_params(), lr=1e-3, eps=1e-8, weight_decay=0.01)": "made = optim.AdamW(model.trainable_params(), lr=1e-3)\n    made.schedule = optim.lr_scheduler.StepLR(made, step_size=3, gamma=0.5)\n    return made"
    "    optimizer(grads)": "    optimizer(grads)\n    optimizer.schedule.step()"
- id: right-loss-scale
  model: encoder
  test: training
  edits:
    "astype(ms.int32))": "astype(ms.int32)) * 1024"
    "clip_by_global_norm(grads, 1.0)": "clip_by_global_norm(tuple(each / 1024 for each in grads), 1.0)"
    "    return loss": "    return loss / 1024"
- id: right-decay-added-by-hand
  model: encoder
  test: training
  edits:
    '"weight_decay": 0.01': '"weight_decay": 0.0'
    "optimizer(grads)": "optimizer(tuple(g + 0.01 * w for g, w in zip(grads, optimizer.parameters)))"
- id: right-adam-on-gradients-that-are-all-noise
  model: encoder
  test: training
  baseline: &adam {"SGD(model.parameters(), lr=0.05, momentum=0.9,": "AdamW(model.parameters(), lr=1e-3,"}
  edits:
    "import nn, ops": "import nn, ops\nfrom mindspore.experimental import optim"
    "nn.SGD(groups, learning_rate=0.05, momentum=0.9)": "optim.AdamW(groups, lr=1e-3)"
- id: right-train-one-step-cell
  model: convnet
  test: training
  edits:
    "return nn.SGD(model.trainable_params(), learning_rate=0.05)": "return nn.TrainOneStepCell(nn.WithLossCell(model, nn.MSELoss()), nn.SGD(model.trainable_params(), 0.05))"
    "model.set_train(True)": 'return optimizer.set_train()(batch["image"], batch["goal"])'

# ---- Dropout
- id: dropout-given-the-share-to-keep
  model: encoder
  test: training
  baseline: *training_mode
  edits: {"    def loss_of():": "    model.set_train(True)\n\n    def loss_of():", "nn.Dropout(p=0.1)": "nn.Dropout(0.1)"}
  expect: [{module: "*drop", domain: [api_parameters], says: [dropout, keep_prob]}]
  fixable: true
- id: dropout-left-in-eval-mode
  model: encoder
  test: training
  baseline: *training_mode
  expect: [{module: "*drop", domain: [config], says: [dropout, eval], line: false}]

# ---- The loss
- id: accumulation-averages-the-means
  model: decoder
  test: training
  baseline: *padded_rows
  edits:
    "def loss_of():": "def loss_of(row):"
    'model(batch["ids"])': 'model(batch["ids"][row])'
    'batch["ids"][:, 1:].astype(ms.int32)': 'batch["ids"][row, 1:].astype(ms.int32).masked_fill(ops.arange(23) >= batch["lengths"][row], -100)'
    "labels.reshape(-1))": "labels.reshape(-1)) / 2"
    "    loss, grads = ms.value_and_grad(loss_of, None, optimizer.parameters)()": *two_rows
  expect: [{module: "*", stage: loss, domain: [config], says: [accumulat, token]}]
- id: padding-not-ignored
  model: decoder
  test: training
  baseline: *padded_rows
  expect: [{module: "*", stage: loss, domain: [data], says: [ignore], line: false}]
- id: labels-and-logits-both-uncut
  model: decoder
  test: training
  edits: {'["ids"])[:, :-1]': '["ids"])', '["ids"][:, 1:]': '["ids"]'}
  expect: [{module: "*", stage: loss, domain: [data], says: [shift]}]
- id: label-smoothing-left-out
  model: encoder
  test: training
  baseline: {'batch["labels"])': 'batch["labels"], label_smoothing=0.1)'}
  expect: [{module: "*", stage: loss, domain: [api_parameters], says: [smoothing], line: false}]
  fixable: true
- id: hand-written-loss-summed
  model: convnet
  test: training
  edits: {'ops.mse_loss(model(batch["image"]), batch["goal"])': '((model(batch["image"]) - batch["goal"]) ** 2).sum((1, 2, 3)).mean()'}
  expect: [{module: "*", stage: loss, domain: [api_parameters], says: [sum], line: false}]

# ---- Backward
- id: gradient-not-stopped
  model: decoder
  test: training
  baseline: {"F.silu(self.gate_proj(x))": "F.silu(self.gate_proj(x.detach()))"}
  expect: [{module: "*mlp*", stage: backward, domain: [model], says: [stop], line: false}]
- id: nan-from-a-root-at-zero
  model: convnet
  test: training
  edits: {"return self.decoder(self.body(self.stem(image)))": "x = self.body(self.stem(image))\n        return self.decoder(x + ops.sqrt((x - x) ** 2))"}
  expect: [{module: "*", stage: backward, domain: [model], says: [nan]}]
- id: padding-row-gets-a-gradient
  model: encoder
  test: training
  baseline: {"nn.Embedding(VOCAB, WIDTH)": "nn.Embedding(VOCAB, WIDTH, padding_idx=3)"}
  edits: {"nn.Embedding(VOCAB, WIDTH)": "nn.Embedding(VOCAB, WIDTH, padding_idx=3)"}
  expect: [{module: words, stage: backward, domain: [framework], says: [padding]}]

# ---- Between backward and the optimizer
- id: clipped-to-another-norm
  model: encoder
  test: training
  edits: {"(grads, 1.0)": "(grads, 2.0)"}
  expect: [{module: "*", domain: [api_parameters], says: [clip]}]
  fixable: true
- id: loss-scale-never-undone
  model: decoder
  test: training
  edits: {"labels.reshape(-1))": "labels.reshape(-1)) * 1024", "    return loss": "    return loss / 1024"}
  expect: [{module: "*", domain: [config], says: [loss.scale], line: false}]

# ---- The update
- id: schedule-parts-late
  model: decoder
  test: training
  baseline: *step_schedule
  edits:
    "return optim.AdamW(model.trainable_params(), lr=1e-3, eps=1e-8, weight_decay=0.01)": "made = optim.AdamW(model.trainable_params(), lr=1e-3)\n    made.schedule = optim.lr_scheduler.StepLR(made, step_size=4, gamma=0.5)\n    return made"
    "    optimizer(grads)": "    optimizer(grads)\n    optimizer.schedule.step()"
  expect: [{module: "*", stage: update, domain: [config, api_parameters], says: [schedule, step 4]}]
  fixable: true
- id: schedule-never-stepped
  model: decoder
  test: training
  baseline: *step_schedule
  expect: [{module: "*", stage: update, domain: [config], says: [schedule, step 4], line: false}]
- id: nesterov-left-out
  model: encoder
  test: training
  baseline: {"momentum=0.9": "momentum=0.9, nesterov=True"}
  expect: [{module: "*", stage: update, domain: [api_parameters], says: [nesterov], line: false}]
  fixable: true
- id: adam-betas
  model: decoder
  test: training
  edits: {"eps=1e-8": "betas=(0.9, 0.95)"}
  expect: [{module: "*", stage: update, domain: [api_parameters], says: [beta]}]
  fixable: true
- id: adam-for-adamw
  model: decoder
  test: training
  edits: {"optim.AdamW(": "optim.Adam("}
  expect: [{module: "*", stage: update, domain: [config], says: [decay]}]
- id: rmsprop-starts-at-one
  model: convnet
  test: training
  baseline: {"SGD(model.parameters(), lr=0.05)": "RMSprop(model.parameters(), lr=1e-3, alpha=0.9)"}
  edits: {"SGD(model.trainable_params(), learning_rate=0.05)": "RMSProp(model.trainable_params(), 1e-3, epsilon=1e-8)"}
  expect: [{module: "*", stage: update, domain: [api_parameters], says: [accumulator]}]
- id: embedding-frozen
  model: encoder
  test: training
  edits: {"    return model.set_train(False)": "    model.positions.embedding_table.requires_grad = False\n    return model.set_train(False)"}
  expect: [{module: positions, stage: update, domain: [config], says: [frozen], line: false}]
- id: three-faults-in-one-step
  model: encoder
  test: training
  edits:
    "astype(ms.int32))": "astype(ms.int32), label_smoothing=0.1)"
    "    grads = ops.clip_by_global_norm(grads, 1.0)\n": ""
    "momentum=0.9": "momentum=0.8"
  expect:
    - {module: "*", stage: loss, domain: [api_parameters], says: [smoothing]}
    - {module: "*", domain: [config], says: [clip], line: false}
    - {module: "*", stage: update, domain: [api_parameters], says: [momentum]}
