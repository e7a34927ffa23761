! Compressible flow in two dimensions with Rusanov fluxes.
program euler
  implicit none
  integer, parameter :: n = 400
  real(8), allocatable :: u(:, :, :), fx(:, :, :), fy(:, :, :)
  integer :: i, j, t
  allocate (u(4, 0:n + 1, 0:n + 1), fx(4, 0:n, n), fy(4, n, 0:n))
  u(1, :, :) = 1; u(2:3, :, :) = 0; u(4, :, :) = 2.5d0
  u(4, 150:250, 150:250) = 9
  do t = 1, 100
    do j = 1, n
      do i = 0, n
        call flux(u(:, i, j), u(:, i + 1, j), 2, fx(:, i, j))
      end do
    end do
    do j = 0, n
      do i = 1, n
        call flux(u(:, i, j), u(:, i, j + 1), 3, fy(:, i, j))
      end do
    end do
    u(:, 1:n, 1:n) = u(:, 1:n, 1:n) - 0.1d0 * (fx(:, 1:n, :) - fx(:, 0:n - 1, :) + fy(:, :, 1:n) - fy(:, :, 0:n - 1))
  end do
  print *, sum(u(1, :, :)**2)
contains
  pure subroutine flux(l, r, axis, f)
    real(8), intent(in) :: l(4), r(4)
    integer, intent(in) :: axis
    real(8), intent(out) :: f(4)
    real(8) :: pl, pr, vl, vr, s
    pl = 0.4d0 * (l(4) - 0.5d0 * (l(2)**2 + l(3)**2) / l(1))
    pr = 0.4d0 * (r(4) - 0.5d0 * (r(2)**2 + r(3)**2) / r(1))
    vl = l(axis) / l(1); vr = r(axis) / r(1)
    s = max(abs(vl) + sqrt(1.4d0 * pl / l(1)), abs(vr) + sqrt(1.4d0 * pr / r(1)))
    f = 0.5d0 * (vl * l + vr * r - s * (r - l))
    f(axis) = f(axis) + 0.5d0 * (pl + pr)
    f(4) = f(4) + 0.5d0 * (pl * vl + pr * vr)
  end subroutine
end program
