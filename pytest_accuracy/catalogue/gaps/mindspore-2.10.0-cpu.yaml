gaps:
- framework: mindspore
  version: 2.10.0
  device: CPU
  crashes:
    prelu-mindspore-float32: [empty]
    prelu-mindspore-float16: [empty]
    prelu-mindspore-float64: [empty]
    prelu-mint-float32: [empty]
    prelu-mint-float16: [empty]
    prelu-mint-float64: [empty]
    PReLU-mindspore-float32: [empty]
    PReLU-mindspore-float16: [empty]
    PReLU-mindspore-float64: [empty]
    PReLU-mint-float32: [empty]
    PReLU-mint-float16: [empty]
    PReLU-mint-float64: [empty]
