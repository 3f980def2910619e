"""A stand-in GPU. Its tensors claim to be on CUDA and refuse to mix with the CPU's.

torch's own fake and meta tensors hold no values, so they cannot get through code that
branches on a result. These compute on the CPU, and so can run a whole lab.
"""

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves, tree_map

CUDA, CPU = torch.device("cuda"), torch.device("cpu")


class OnGpu(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl
    device = CUDA
    is_cpu = False

    def numpy(self):
        raise TypeError("can't convert a cuda tensor to numpy")

    __array__ = numpy

    def __deepcopy__(self, memo):
        return self.clone()


class FakeGpu(TorchFunctionMode):
    def __torch_function__(self, func, types, args=(), kwargs=None):
        kwargs, name = kwargs or {}, getattr(func, "__name__", "")
        leaves = tree_leaves((args, kwargs))
        tensors = [x for x in leaves if isinstance(x, torch.Tensor)]
        named = [
            x
            for x in leaves
            if isinstance(x, torch.device) or (name == "to" and isinstance(x, str))
        ]
        gpu = any(isinstance(x, OnGpu) for x in tensors)
        if name in ("_parse_to", "_has_compatible_shallow_copy_type"):  # bookkeeping
            return func(*args, **kwargs)
        if name == "to":
            gpu = (
                torch.device(named[0]) == CUDA
                if named
                else isinstance(tensors[-1], OnGpu)
            )
        elif name == "cpu":
            gpu = False
        elif gpu and any(not isinstance(x, OnGpu) and x.ndim for x in tensors):
            raise RuntimeError(f"{name}: tensors on both cuda and cpu")
        args, kwargs = tree_map(
            lambda x: CPU if isinstance(x, torch.device) and x == CUDA else x,
            (args, kwargs),
        )
        kind = OnGpu if gpu else torch.Tensor

        def placed(x):
            if not isinstance(x, torch.Tensor) or isinstance(x, OnGpu) == gpu:
                return x
            return (x.clone() if name in ("to", "cpu") else x).as_subclass(kind)

        result = func(*args, **kwargs)
        return tree_map(placed, result) if gpu or name in ("to", "cpu") else result
