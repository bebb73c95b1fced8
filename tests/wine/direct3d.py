"""What DirectML needs of Direct3D 12 and Wine lacks. For a Windows Python under Wine."""

import ctypes as c
import uuid

_alive = []  # callbacks that Wine's code now points at


def _methods(instance):
    return c.cast(instance, c.POINTER(c.POINTER(c.c_void_p)))[0]


def _replace(table, index, callback):
    _alive.append(callback)
    table[index] = c.cast(callback, c.c_void_p).value


def _always_return(function, instance, leading):
    """Makes a creating function hand out `instance`. Wine takes 3 s for each new device."""
    query = c.WINFUNCTYPE(c.c_long, c.c_void_p, c.c_void_p, c.c_void_p)(_methods(instance)[0])
    answer = c.WINFUNCTYPE(c.c_long, *[c.c_void_p] * (leading + 2))(
        lambda *a: query(instance, *a[-2:]) if a[-1] else 1
    )
    _alive.append(answer)
    address = c.cast(function, c.c_void_p)
    c.windll.kernel32.VirtualProtect(address, c.c_size_t(12), 0x40, c.byref(c.c_ulong()))
    # mov rax, answer; jmp rax
    c.memmove(
        address,
        b"\x48\xb8" + c.cast(answer, c.c_void_p).value.to_bytes(8, "little") + b"\xff\xe0",
        12,
    )


def fill_gaps():
    """Changes Wine's D3D12 in this process only. DirectML and ONNX Runtime are untouched."""
    device, factory = c.c_void_p(), c.c_void_p()
    if c.windll.d3d12.D3D12CreateDevice(
        None, 0xB000, uuid.UUID("189819f1-1db6-4b57-be54-1821339b85f7").bytes_le, c.byref(device)
    ) or c.windll.dxgi.CreateDXGIFactory2(
        0, uuid.UUID("1bc6ea02-ef36-464f-bf0c-21ca39e5168a").bytes_le, c.byref(factory)
    ):
        raise ImportError("Wine has no Direct3D 12 device")
    table = _methods(device)
    c.windll.kernel32.VirtualProtect(table, c.c_size_t(8 * 80), 4, c.byref(c.c_ulong()))

    # EnumerateMetaCommands is a stub; answer as a plain driver does.
    def no_metacommands(self, count, descriptions):
        count[0] = 0
        return 0

    _replace(
        table,
        59,
        c.WINFUNCTYPE(c.c_long, c.c_void_p, c.POINTER(c.c_uint), c.c_void_p)(no_metacommands),
    )

    Check = c.WINFUNCTYPE(c.c_long, c.c_void_p, c.c_int, c.POINTER(c.c_uint), c.c_uint)
    real = Check(table[13])

    # CheckFeatureSupport, as a GPU of shader model 5.1.
    def no_wave_or_int64(self, feature, data, size):
        status = real(self, feature, data, size)
        if feature == 8:
            data[0] = data[5] = 0
        return status

    _replace(table, 13, Check(no_wave_or_int64))

    _always_return(c.windll.d3d12.D3D12CreateDevice, device, 2)
    for function, leading in (
        (c.windll.dxgi.CreateDXGIFactory2, 1),
        (c.windll.dxgi.CreateDXGIFactory1, 0),
        (c.windll.dxgi.CreateDXGIFactory, 0),
    ):
        _always_return(function, factory, leading)
