import mindspore

# Its threads spin, which on a small machine makes every operation 25 times slower.
mindspore.runtime.launch_blocking()
