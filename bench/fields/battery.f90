! Electrochemistry: lithium diffuses in many particles, each by an implicit step.
program battery
  implicit none
  integer, parameter :: shells = 40, particles = 6000
  real(8) :: c(shells, particles), drain(particles)
  real(8) :: lower(shells), middle(shells), upper(shells), k
  integer :: p, s, step
  c = 0.8d0
  do p = 1, particles
    drain(p) = 1d-4 * (1 + mod(p, 13))
  end do
  do step = 1, 220
    do p = 1, particles
      do s = 1, shells
        k = 0.5d0 + c(s, p) * (1 - c(s, p))
        lower(s) = -k * (1 - 1d0 / s)
        upper(s) = merge(-k * (1 + 1d0 / s), 0d0, s < shells)
        middle(s) = 1 - lower(s) - upper(s)
      end do
      c(shells, p) = c(shells, p) - drain(p)
      call thomas(lower, middle, upper, c(:, p))
    end do
  end do
  print *, sum(c)
contains
  subroutine thomas(a, b, u, x)
    real(8), intent(in) :: a(:), u(:)
    real(8), intent(inout) :: b(:), x(:)
    integer :: i
    do i = 2, size(x)
      b(i) = b(i) - a(i) / b(i - 1) * u(i - 1)
      x(i) = x(i) - a(i) / b(i - 1) * x(i - 1)
    end do
    x(size(x)) = x(size(x)) / b(size(x))
    do i = size(x) - 1, 1, -1
      x(i) = (x(i) - u(i) * x(i + 1)) / b(i)
    end do
  end subroutine
end program
