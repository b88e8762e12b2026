# SPDX-License-Identifier: GPL-2.0-or-later
# The devices that pmuvm gives a guest; every other one only costs build time.
CONFIG_I440FX=y
CONFIG_ISA_DEBUG=y
CONFIG_VIRTIO_PCI=y
CONFIG_VIRTIO_9P=y
CONFIG_VIRTIO_SERIAL=y
