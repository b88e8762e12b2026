# SPDX-License-Identifier: GPL-2.0
"""Run a command in a virtual machine that has an emulated precise PMU.

    cli           the command line
    machine       what an architecture has to supply; x86 supplies it with the PMU model
    files         which of the host's files the guest sees, and how
    request       the initramfs: the guest's init and its instructions
    qemu          the emulator's process
    relay         the command's input, output, signals and exit status
    leftovers     receiving the files that the command leaves in the guest's memory
    write_back    putting those in their places on the host
    console       finding the kernel's complaints
    model_errors  finding the PMU model's
"""
