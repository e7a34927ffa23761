! Hazard: libm's vector and scalar functions round differently, and threads move the boundary between them.
program waves
  implicit none
  integer, volatile :: given = 300007
  real(8), allocatable :: x(:), y(:)
  integer :: i, n
  n = given
  allocate (x(n), y(n))
  do i = 1, n
    x(i) = mod(i, 1013)/100.0_8
  end do
  do i = 1, n
    y(i) = sin(x(i))*exp(-x(i)/7)
  end do
  ! The host may use either kind too, so only the leading digits can be compared with it.
  print '(f14.6)', sum(y)
  if (command_argument_count() > 0) print '(z16)', iparity(transfer(y, [0_8]))
end program
