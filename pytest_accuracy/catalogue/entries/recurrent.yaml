operators:
  RNN:
    inputs: &steps {x: {shape: "n b 4", without: [long]}}
    torch: nn.RNN(4, 5)(x)
    mindspore: nn.RNN
  GRU:
    inputs: *steps
    torch: nn.GRU(4, 5)(x)
    mindspore: nn.GRU
  LSTM:
    inputs: *steps
    torch: nn.LSTM(4, 5)(x)
    mindspore: nn.LSTM
