module grids
  implicit none
  integer, parameter :: dp = kind(1d0)
  real(dp), parameter :: rate = 0.5_dp
contains
  pure real(dp) function damped(x)
    real(dp), intent(in) :: x
    damped = x/(1 + rate*x*x)*3
  end function
end module
