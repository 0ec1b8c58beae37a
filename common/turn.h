/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The eight ways to flip a picture or turn it by quarters. */
#pragma once

#include "common/grid.h"

/* Output pixel (x, y) reads input (x, y), or (y, x) if transposed. The flips then count that
 * position from the right or the bottom of the input. */
typedef struct {
  bool transpose;
  bool flip_x;
  bool flip_y;
} CufTurn;

CUF_INLINE bool
cuf_turn_is_none (CufTurn turn)
{
  return !turn.transpose && !turn.flip_x && !turn.flip_y;
}

CUF_INLINE CufTurn
cuf_turn_inverse (CufTurn turn)
{
  const CufTurn transposed = { true, turn.flip_y, turn.flip_x };

  return turn.transpose ? transposed : turn;
}

/* Where a rectangle goes from an input of this size. */
CUF_INLINE CufRect
cuf_turn_rect (CufTurn turn, CufRect rect, int width, int height)
{
  const int x = turn.flip_x ? width - rect.x - rect.width : rect.x,
            y = turn.flip_y ? height - rect.y - rect.height : rect.y;
  const CufRect flipped = { x, y, rect.width, rect.height },
                transposed = { y, x, rect.height, rect.width };

  return turn.transpose ? transposed : flipped;
}

/* The output's pixels, counted row by row, by their place in the input. */
typedef struct {
  int width, height; /* of the input */
  int origin, step_x, step_y;
} CufTurnedOrder;

/* For an output of this size. */
CUF_INLINE CufTurnedOrder
cuf_turned_order (CufTurn turn, int width, int height)
{
  const int along_x = turn.transpose ? width : 1, along_y = turn.transpose ? 1 : width;
  CufTurnedOrder order = { turn.transpose ? height : width, turn.transpose ? width : height, 0,
    turn.flip_x ? -along_x : along_x, turn.flip_y ? -along_y : along_y };

  order.origin = (turn.flip_x ? (order.width - 1) * along_x : 0) +
      (turn.flip_y ? (order.height - 1) * along_y : 0);
  return order;
}
