"""Stand-ins for the kernels that this device lacks.

Every operator is still tried first. Only a call that MindSpore refuses for want of a kernel is made
again: by the same operator in float32 if its tensors have 16 bits, or else by torch.
"""
