program user
  use grids
  implicit none
  real(dp), allocatable :: a(:)
  integer :: i
  allocate (a(1000000), source=1.0_dp)
  do i = 1, size(a)
    a(i) = damped(a(i))
  end do
  a = a + rate
  call report(a(77))
contains
  subroutine report(x)
    real(dp) :: x
    print '(f8.4)', x
  end subroutine
end program
