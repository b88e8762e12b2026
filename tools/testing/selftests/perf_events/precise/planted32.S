/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A 32-bit program that needs no C library. In its loop ECX counts the
 * iterations, EAX holds the loop's address, and the rest is planted.
 */
#include "lib/workloads.h"

#define NR_EXIT		1

	.text
	.globl	_start
_start:
	mov	$PLANTED32(1), %ebx
	mov	$PLANTED32(3), %edx
	mov	$PLANTED32(4), %esi
	mov	$PLANTED32(5), %edi
	mov	$PLANTED32(6), %ebp
	mov	$PLANTED32(7), %esp
.irp n, 0, 1, 2, 3, 4, 5, 6, 7
	mov	$PLANTED32(32 + 2 * \n), %eax
	movd	%eax, %xmm\n
.endr
	mov	$1f, %eax
	xor	%ecx, %ecx

1:	inc	%ecx
	cmp	$PLANTED32_ITERATIONS, %ecx
	jne	1b

	mov	$NR_EXIT, %eax
	xor	%ebx, %ebx
	int	$0x80

	.section .note.GNU-stack, "", @progbits
