! Optics: a beam in a nonlinear medium, by explicit steps on a complex field.
program beam
  implicit none
  integer, parameter :: n = 500, dp = kind(1d0)
  complex(dp), allocatable :: psi(:, :), rate(:, :), half(:, :)
  real(dp), allocatable :: guide(:, :)
  integer :: i, j, step
  allocate (psi(n, n), rate(n, n), half(n, n), guide(n, n))
  do j = 1, n
    do i = 1, n
      guide(i, j) = 1d-5 * ((i - 250)**2 + (j - 250)**2)
      psi(i, j) = cmplx(1 / (1 + 50 * guide(i, j)), 0.001d0 * mod(i, 7), dp)
    end do
  end do
  rate = 0
  do step = 1, 220
    call slope(psi)
    half = psi + 0.01d0 * rate
    call slope(half)
    psi = psi + 0.02d0 * rate
  end do
  print *, sum(real(psi)**2 + aimag(psi)**2)
contains
  subroutine slope(f)
    complex(dp), intent(in) :: f(:, :)
    integer :: i, j
    do j = 2, n - 1
      do i = 2, n - 1
        rate(i, j) = (0d0, 1d0) * (f(i - 1, j) + f(i + 1, j) + f(i, j - 1) + f(i, j + 1) &
                     - (4 + guide(i, j) - real(f(i, j))**2 - aimag(f(i, j))**2) * f(i, j))
      end do
    end do
  end subroutine
end program
