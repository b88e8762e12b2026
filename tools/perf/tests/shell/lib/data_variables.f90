! SPDX-License-Identifier: GPL-2.0
! Module variables and a COMMON block, printed as data_variables.c prints its own.
module grid
  real(8) :: field(131072)
  real(8) :: weights(32768) = 1
  real(8) :: edge(4096)
end module

program variables
  use grid
  real(8) :: u(65536), v(65536)
  common /state/ u, v

  field = 2
  weights = 2
  edge = 2
  u = 2
  v = 2
  print '(a, " 0x", z0, " ", i0)', '__grid_MOD_field', loc(field), sizeof(field)
  print '(a, " 0x", z0, " ", i0)', '__grid_MOD_weights', loc(weights), sizeof(weights)
  print '(a, " 0x", z0, " ", i0)', '__grid_MOD_edge', loc(edge), sizeof(edge)
  print '(a, " 0x", z0, " ", i0)', 'state_', loc(u), sizeof(u) + sizeof(v)
end program
