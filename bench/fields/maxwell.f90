! Electromagnetics: Yee's scheme in a box with a lossy filling.
module fields
  implicit none
  real, allocatable, dimension(:, :, :) :: ex, ey, ez, hx, hy, hz, keep
contains
  subroutine step(n, c)
    integer, intent(in) :: n
    real, intent(in) :: c
    integer :: i, j, k
    do k = 1, n - 1
      do j = 1, n - 1
        do i = 1, n - 1
          hx(i, j, k) = hx(i, j, k) + c * (ey(i, j, k + 1) - ey(i, j, k) - ez(i, j + 1, k) + ez(i, j, k))
          hy(i, j, k) = hy(i, j, k) + c * (ez(i + 1, j, k) - ez(i, j, k) - ex(i, j, k + 1) + ex(i, j, k))
          hz(i, j, k) = hz(i, j, k) + c * (ex(i, j + 1, k) - ex(i, j, k) - ey(i + 1, j, k) + ey(i, j, k))
        end do
      end do
    end do
    do k = 2, n - 1
      do j = 2, n - 1
        do i = 2, n - 1
          ex(i, j, k) = keep(i, j, k) * ex(i, j, k) + c * (hz(i, j, k) - hz(i, j - 1, k) - hy(i, j, k) + hy(i, j, k - 1))
          ey(i, j, k) = keep(i, j, k) * ey(i, j, k) + c * (hx(i, j, k) - hx(i, j, k - 1) - hz(i, j, k) + hz(i - 1, j, k))
          ez(i, j, k) = keep(i, j, k) * ez(i, j, k) + c * (hy(i, j, k) - hy(i - 1, j, k) - hx(i, j, k) + hx(i, j - 1, k))
        end do
      end do
    end do
  end subroutine
end module
program maxwell
  use fields
  implicit none
  integer :: n, t, i, j, k
  n = 110
  allocate (ex(n, n, n), ey(n, n, n), ez(n, n, n), hx(n, n, n), hy(n, n, n), hz(n, n, n), keep(n, n, n))
  forall (i = 1:n, j = 1:n, k = 1:n) ex(i, j, k) = 0.01 * mod(i * j + k, 17)
  ey = 0.1; ez = 0.2; hx = 0; hy = 0; hz = 0; keep = 0.999
  do t = 1, 200
    call step(n, 0.5)
    ez(n / 2, n / 2, n / 2) = ez(n / 2, n / 2, n / 2) + sin(0.2 * t)
  end do
  print *, sum(dble(ez)**2), hx(40, 50, 60)
end program
