! Lennard-Jones atoms in a periodic box.
module dynamics
  implicit none
  integer, parameter :: dp = kind(1d0)
contains
  subroutine forces(n, box, x, f, energy)
    integer, intent(in) :: n
    real(dp), intent(in) :: box, x(3, n)
    real(dp), intent(out) :: f(3, n), energy(n)
    real(dp) :: d(3), r2, s6
    integer :: i, j
    do i = 1, n
      f(:, i) = 0
      energy(i) = 0
      do j = 1, n
        if (i == j) cycle
        d = x(:, i) - x(:, j)
        d = d - box * anint(d / box)
        r2 = sum(d * d)
        if (r2 > 9) cycle
        s6 = 1 / r2**3
        f(:, i) = f(:, i) + 24 * s6 * (2 * s6 - 1) / r2 * d
        energy(i) = energy(i) + 2 * s6 * (s6 - 1)
      end do
    end do
  end subroutine
end module
program md
  use dynamics
  implicit none
  integer, parameter :: side = 12, n = side**3
  real(dp) :: x(3, n), v(3, n), f(3, n), energy(n)
  integer :: i, step
  do i = 1, n
    x(:, i) = 1.15_dp * [mod(i, side), mod(i / side, side), mod(i / side**2, side)] + 0.001_dp * mod(i * 7, 11)
  end do
  v = 0
  do step = 1, 12
    call forces(n, 1.15_dp * side, x, f, energy)
    v = v + 0.002_dp * f
    x = x + 0.002_dp * v
  end do
  print *, sum(energy), sum(v * v)
end program
