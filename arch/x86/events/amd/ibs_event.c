// SPDX-License-Identifier: GPL-2.0
/*
 * An IBS event's policy: what it may exclude, and what it may see.
 *
 * The hardware samples in every privilege level and has no filter, so the
 * exclude bits drop samples in the core, and the event's count is never filtered.
 */
#include <linux/device.h>
#include <linux/sysfs.h>

#include "ibs_sample.h"

static ssize_t precise_regs_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "0x%llx\n", IBS_CAPTURED_REGS);
}
static DEVICE_ATTR_RO(precise_regs);

struct attribute *amd_ibs_caps_attrs[] = {
	&dev_attr_precise_regs.attr,
	NULL,
};

/* Asked once, of whoever opens the event; a child is created by the profiled task. */
static bool hides_phys(struct perf_event *event)
{
	if (event->parent)
		return event->parent->precise->source.driver & IBS_HIDE_PHYS;

	/* An event that counts in the kernel has passed this very check. */
	return event->attr.sample_type & PERF_SAMPLE_RAW && event->attr.exclude_kernel &&
	       perf_allow_kernel();
}

/**
 * amd_ibs_event_init - make an IBS event's samples captures
 * @event: an event whose configuration has been accepted
 * @flags: IBS_IS_OP and IBS_ZERO_RIP_IS_BOGUS
 *
 * Return: 0 or an error for perf_event_open().
 */
int amd_ibs_event_init(struct perf_event *event, unsigned int flags)
{
	struct perf_capture_source source = {
		.name		= "ibs",
		.regs		= IBS_CAPTURED_REGS,
		.blockers	= BIT(PERF_BLOCKER_HARDWARE),
		.exact		= true,
		.driver		= flags,
	};

	/* Nothing filters on this one, so it is not to be accepted in silence. */
	if (event->attr.exclude_idle)
		return -EINVAL;

	if (hides_phys(event))
		source.driver |= IBS_HIDE_PHYS;

	return perf_capture_attach(event, &source);
}
