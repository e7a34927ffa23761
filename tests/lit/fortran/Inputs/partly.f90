module partly
  use grids
  implicit none
contains
  subroutine depends(a)
    real(8) :: a(:)
    a = a/rate
  end subroutine
  subroutine stands_alone(a)
    real(8) :: a(:)
    a = a/3
  end subroutine
end module
