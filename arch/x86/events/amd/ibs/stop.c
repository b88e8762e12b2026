// SPDX-License-Identifier: GPL-2.0
/*
 * The sample that an IBS engine holds when its event is stopped.
 *
 * A sample's NMI comes some time after its valid bit is set, and disabling
 * interrupts does not hold it back. So it can land anywhere in perf_ibs_stop(),
 * and exactly one of the two must take the sample:
 *
 *	perf_ibs_stop()			an NMI that lands here
 *	---------------			----------------------
 *					A: takes the sample, and restarts the engine
 *	set IBS_STOPPING
 *	amd_ibs_stop_begin()		B: hands over what it sees, and touches nothing
 *	read the control register
 *					C: as in B
 *	write it back, disabled
 *	clear IBS_STARTED
 *					D: is acknowledged, and otherwise ignored
 *	amd_ibs_stop_end()
 *
 * From B on the handler must not restart the engine, which would outlive the
 * stop, so the sample is the stop's. In B the valid bit stays set, and the read
 * finds it. In C the sample may have been completed after the read, and the
 * write then wipes its valid bit, so the NMI's copy is the only sign of it. The
 * sample's other registers stay as they are until the engine runs again.
 *
 * A sample that is completed in C, and whose NMI waits until after the write,
 * is seen by neither. For the count and the period, the engine stopped at the read.
 *
 * Zen 6 disables an engine through a second register, and so wipes nothing. There
 * it is the NMI that clears the valid bit, in B, C and D alike, after handing over
 * what it saw. The stop finds the sample in the register or has been handed it.
 * What is handed over in D has been taken already, and the next stop forgets it.
 *
 * Any of this can run in NMI, and neither locks nor allocates.
 */
#include "ibs.h"

/**
 * amd_ibs_interrupt - deliver the sample of an engine that is not being stopped
 * @stop: the engine's, on this CPU
 * @event: its event, whose period has been counted
 * @ctl: as for amd_ibs_sample()
 * @period: likewise
 * @nmi: likewise
 *
 * The core may stop the event from in here, with the valid bit still set. Being
 * in an NMI does not tell that stop from others: a breakpoint in the kernel is
 * one too, and can throttle its whole group.
 *
 * Return: true if the core has stopped the event.
 */
bool amd_ibs_interrupt(struct amd_ibs_stop *stop, struct perf_event *event, u64 ctl, u64 period,
		       const struct amd_ibs_nmi *nmi)
{
	bool stopped;

	stop->in_handler = true;
	stopped = amd_ibs_sample(event, ctl, period, nmi);
	/*
	 * If its group's leader is throttled, the event's own stop may be yet to come.
	 * That one, or any NMI before it, would find the valid bit and take the
	 * sample again. So stop it now; a second stop does nothing.
	 */
	if (stopped)
		event->pmu->stop(event, 0);
	stop->in_handler = false;
	return stopped;
}

/**
 * amd_ibs_stop_begin - forget what was handed to an earlier stop
 * @stop: the engine's, on this CPU, before any NMI can hand over to this stop
 */
void amd_ibs_stop_begin(struct amd_ibs_stop *stop)
{
	WRITE_ONCE(stop->ctl, 0);
}

/**
 * amd_ibs_stop_hand_over - leave a sample to the stop that its NMI has interrupted
 * @stop: the engine's, on this CPU
 * @ctl: its control register, with the valid bit set
 */
void amd_ibs_stop_hand_over(struct amd_ibs_stop *stop, u64 ctl)
{
	WRITE_ONCE(stop->ctl, ctl);
}

/**
 * amd_ibs_stop_end - take the sample, if any, of an engine that has just been disabled
 * @stop: the engine's, on this CPU
 * @event: its event, which is PERF_HES_UPTODATE afterwards if there was a sample
 * @ctl: the control register as the stop read it; replaced by an NMI's newer value
 * @valid: the valid bit in that register
 */
void amd_ibs_stop_end(struct amd_ibs_stop *stop, struct perf_event *event, u64 *ctl, u64 valid)
{
	struct hw_perf_event *hwc = &event->hw;
	u64 period = hwc->last_period;

	if (hwc->state & PERF_HES_UPTODATE)
		return;

	if (!(*ctl & valid))
		*ctl = READ_ONCE(stop->ctl) ?: *ctl;
	if (!(*ctl & valid))
		return;

	/*
	 * An engine stands still from its sample on, so that period is all there is to
	 * count, unless the handler has. Say so first: the delivery may stop it again.
	 */
	hwc->state |= PERF_HES_UPTODATE;
	if (!stop->in_handler && perf_ibs_end_period(event, ctl))
		amd_ibs_sample(event, *ctl, period, NULL);
}
