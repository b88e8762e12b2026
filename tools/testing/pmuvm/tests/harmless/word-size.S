/* SPDX-License-Identifier: GPL-2.0 */
/* A dynamically linked i386 program, which needs no 32-bit compiler support to build. */
	.globl	_start
_start:	push	$0
	call	_exit
