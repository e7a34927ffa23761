! Oceanography: density from an equation of state, pressure by integration, and advection of heat.
program ocean
  implicit none
  integer, parameter :: nx = 160, ny = 120, nz = 30
  real(8), allocatable, dimension(:, :, :) :: t, s, rho, p, u, tn
  integer :: i, j, k, step
  allocate (t(nx, ny, nz), s(nx, ny, nz), rho(nx, ny, nz), p(nx, ny, nz), u(nx, ny, nz), tn(nx, ny, nz))
  forall (i = 1:nx, j = 1:ny, k = 1:nz) t(i, j, k) = 25 - 0.7d0 * k + 0.02d0 * mod(i * j, 50)
  s = 35; u = 0; tn = t
  do step = 1, 120
    rho = density(t, s)
    p(:, :, 1) = 0
    do k = 2, nz
      p(:, :, k) = p(:, :, k - 1) + 4.9d0 * (rho(:, :, k) + rho(:, :, k - 1))
    end do
    do k = 1, nz
      do j = 2, ny - 1
        do i = 2, nx - 1
          u(i, j, k) = 0.99d0 * u(i, j, k) - 1d-4 * (p(i + 1, j, k) - p(i - 1, j, k))
          if (u(i, j, k) > 0) then
            tn(i, j, k) = t(i, j, k) - 0.1d0 * u(i, j, k) * (t(i, j, k) - t(i - 1, j, k))
          else
            tn(i, j, k) = t(i, j, k) - 0.1d0 * u(i, j, k) * (t(i + 1, j, k) - t(i, j, k))
          end if
        end do
      end do
    end do
    t = tn
  end do
  print *, sum(t), maxval(u)
contains
  elemental real(8) function density(t, s)
    real(8), intent(in) :: t, s
    density = 999.84d0 + t * (6.79d-2 + t * (-9.09d-3 + t * 1d-4)) + s * (0.824d0 - t * 4.09d-3) &
      + s * sqrt(s) * (-5.72d-3 + 1d-4 * t) / (1 + 1d-5 * t)
  end function
end program
