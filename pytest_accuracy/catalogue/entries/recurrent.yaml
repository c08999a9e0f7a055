operators:
  RNN:
    inputs: &steps {x: "3 b 4"}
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
