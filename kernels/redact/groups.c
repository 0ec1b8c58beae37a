/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/redact/groups.h"

#include "common/rect.h"

static void
absorb (CufAreaGroup *group, const CufAreaGroup *other, CufArea *areas)
{
  group->samples = cuf_rect_around (group->samples, other->samples);
  group->box = cuf_rect_around (group->box, other->box);
  group->shorter_side = cuf_max (group->shorter_side, other->shorter_side);
  areas[group->last].next = other->first;
  group->last = other->last;
}

/* Takes the groups that overlap `group` out of the list and into it. Returns how many are left. */
static int
absorb_overlapping (CufAreaGroup *group, CufAreaGroup *groups, int n_groups, CufArea *areas)
{
  for (int i = n_groups - 1; i >= 0; i--) {
    if (cuf_rects_overlap (group->samples, groups[i].samples)) {
      absorb (group, &groups[i], areas);
      groups[i] = groups[--n_groups];
    }
  }
  return n_groups;
}

int
cuf_group_areas (CufArea *areas, int n_areas, const CufReach *reach, CufAreaGroup *groups)
{
  int n_groups = 0;

  for (int i = 0; i < n_areas; i++) {
    CufAreaGroup group = { cuf_reach_samples (reach, areas[i].box), areas[i].box,
      areas[i].shorter_side, i, i };
    int before;

    areas[i].next = -1;
    do { /* A group that has grown may reach others. */
      before = n_groups;
      n_groups = absorb_overlapping (&group, groups, n_groups, areas);
    } while (n_groups < before);
    groups[n_groups++] = group;
  }
  return n_groups;
}
